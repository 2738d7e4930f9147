package io.skillregistry.publish;

import io.skillregistry.Problem;
import java.nio.file.Path;
import java.util.List;

/**
 * Looks at each skill of an upload before anything is stored, and may warn or refuse. A gate that throws, or that does
 * not answer in time, refuses.
 *
 * <p>Each call runs on a thread of the registry's pool, which is interrupted when the time is up. Several may run at once.
 */
@FunctionalInterface
public interface SkillGate {

    /**
     * Returns what is wrong with one skill. An {@code ERROR} refuses the whole upload, and any other problem is kept with
     * the version for its reviewer.
     *
     * @param upload the version that would be stored, with the number 0. Its one step says who is uploading.
     * @param folder a copy of the skill's files, which is deleted after the call. Changing it changes nothing else.
     */
    List<Problem> check(SkillVersion upload, Path folder) throws Exception;
}
