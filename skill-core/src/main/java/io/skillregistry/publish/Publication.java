package io.skillregistry.publish;

import io.skillregistry.internal.load.LoadSettings;
import io.skillregistry.internal.text.Text;
import io.skillregistry.publish.LogEntry.Change;
import io.skillregistry.publish.SkillVersion.Action;
import io.skillregistry.publish.SkillVersion.Status;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Takes one upload through the checks and the gates, then stores its files, and last its one entry in the log. */
record Publication(Caller caller, Upload upload) {

    List<SkillVersion> publish() throws IOException {
        Histories before = caller.latest();
        LoadSettings settings = caller.registry().settings().load();
        List<SkillContent> found = new UploadedSkills(upload, settings).find(name -> checkName(before, name));
        // Only the decision in the write counts. The two before it spare the gates an upload that will be refused, and
        // keep its files out of the store.
        changesOrRefuse(before, found);
        List<SkillContent> skills = askGates(found);
        changesOrRefuse(caller.latest(), skills);
        return caller.publish(
                skills,
                upload.blobs::open,
                histories -> changesOrRefuse(histories, skills),
                histories -> skills.stream()
                        .map(skill -> newestIfSame(histories, skill).orElseThrow())
                        .toList());
    }

    /** A source's skill counts as deployed also under review, or an upload that needs no review could take its place. */
    private Optional<String> checkName(Histories histories, String name) {
        return caller.checkName(name)
                .or(() -> histories.of(name).stream()
                        .filter(version -> !caller.settings().overrideDeployed()
                                && version.origin().isPresent()
                                && version.isCurrent())
                        .findFirst()
                        .map(version -> "The skill " + Text.quote(name) + " comes from "
                                + version.content().source()
                                + ". Choose another name, or set skills.repository.override-deployed=true."));
    }

    /** Returns the skills with what the gates said of them. An error is also added to the upload, which refuses it. */
    private List<SkillContent> askGates(List<SkillContent> skills) throws IOException {
        List<SkillContent> checked = new ArrayList<>();
        for (SkillContent skill : skills) {
            try {
                checked.add(Gates.check(skill, caller, upload.blobs::open, upload.problems));
            } catch (Gates.NoVerdict e) {
                upload.refuse(skill.files().folder(), String.valueOf(e.getMessage()));
                break;
            }
        }
        return checked;
    }

    /** Returns the steps that the upload adds to the histories, or throws with every reason to refuse it. */
    private List<Change> changesOrRefuse(Histories histories, List<SkillContent> skills) {
        List<Change> changes = new ArrayList<>();
        List<SkillContent> added = new ArrayList<>();
        for (SkillContent skill : skills) {
            Optional<SkillVersion> same = newestIfSame(histories, skill);
            int number = histories.count(skill.name()) + (same.isPresent() ? 0 : 1);
            Status status = same.map(SkillVersion::status).orElse(Status.PENDING);
            if (same.isEmpty()) {
                added.add(skill);
                changes.add(Change.published(skill, number));
            }
            if (!caller.settings().review() && (status == Status.PENDING || status == Status.RETIRED)) {
                changes.add(Change.of(Action.RELEASED, skill.name(), number));
            }
        }
        caller.checkCount(histories, changes.stream().map(Change::name).toList())
                .ifPresent(why -> upload.refuse("", why));
        caller.checkQuota(histories, added).ifPresent(why -> upload.refuse("", why));
        if (!UploadRefusedException.errors(upload.problems).isEmpty()) {
            throw new UploadRefusedException(upload.problems);
        }
        return changes;
    }

    /** Returns the newest version of the skill's name, if it has the same content. */
    private static Optional<SkillVersion> newestIfSame(Histories histories, SkillContent skill) {
        return histories.of(skill.name()).stream()
                .reduce((older, newer) -> newer)
                .filter(version -> version.status() != Status.PURGED
                        && version.content().hash().equals(skill.hash()));
    }
}
