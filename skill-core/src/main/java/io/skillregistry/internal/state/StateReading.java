package io.skillregistry.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.Problem;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.text.Text;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one state file was found to hold.
 *
 * @param scope null for a tenant's file that is too damaged to say whose it is
 * @param states the last good states
 */
public record StateReading(
        String fileName,
        @Nullable StateScope scope,
        Map<String, SkillState> states,
        @Nullable Problem problem) {

    /** Returns whether this is the given tenant's file, which its name tells whatever its content is. */
    public boolean belongsTo(StateScope tenant) {
        return tenant.tenantId()
                .filter(id -> tenantFileName(id).equals(fileName))
                .isPresent();
    }

    /** The hash tells ids apart on any file system. The part before it is for people. */
    static String tenantFileName(String id) {
        return "t-" + Text.cut(id.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-"), 40) + "-"
                + ContentDigest.sha256(id.getBytes(UTF_8)).substring(0, 32) + ".json";
    }
}
