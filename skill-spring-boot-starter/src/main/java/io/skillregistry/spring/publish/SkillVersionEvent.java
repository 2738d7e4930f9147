package io.skillregistry.spring.publish;

import io.skillregistry.publish.SkillVersion;
import org.springframework.context.ApplicationEvent;

/**
 * A step was taken on a version, such as publishing, releasing or purging it. A step of this replica is published on the thread that took
 * it, once it is durable and in effect. Other replicas' steps, and those of a git source, follow in order on a background thread. Steps that are taken
 * while the application starts are held back until its listeners are registered. What a listener throws is logged, and the
 * step stands.
 */
public final class SkillVersionEvent extends ApplicationEvent {

    private final transient SkillVersion version;
    private final boolean remote;

    /** Makes one, as a test of a listener does. */
    public SkillVersionEvent(Object source, SkillVersion version, boolean remote) {
        super(source);
        this.version = version;
        this.remote = remote;
    }

    /** Returns the version as it stood after the step. */
    public SkillVersion getVersion() {
        return version;
    }

    /** Returns what was done, by whom and when. */
    public SkillVersion.Step getStep() {
        return version.lastStep();
    }

    /** Returns whether another replica took the step. To act once for all replicas, ignore remote events. */
    public boolean isRemote() {
        return remote;
    }
}
