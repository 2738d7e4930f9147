package io.skillregistry.publish;

import io.skillregistry.Manifest;
import io.skillregistry.Problem;
import io.skillregistry.internal.registry.Settings;
import io.skillregistry.internal.text.Text;
import io.skillregistry.publish.LogEntry.Change;
import io.skillregistry.publish.SkillVersion.Action;
import io.skillregistry.publish.SkillVersion.Status;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Takes one upload through the checks and the gates, then stores its files, and last its one entry in the log. */
final class Publication {

    private final Replica replica;
    private final Rules rules;
    private final Upload upload;
    private final Settings registrySettings;

    Publication(Replica replica, Rules rules, Upload upload) {
        this.replica = replica;
        this.rules = rules;
        this.upload = upload;
        this.registrySettings = rules.registry().settings();
    }

    List<SkillVersion> publish() throws IOException {
        List<SkillContent> found = findSkills();
        // Only the decision in the write counts. The two before it spare the gates an upload that will be refused, and
        // keep its files out of the store.
        changesOrRefuse(replica.log().histories(rules.tenant()), found);
        List<SkillContent> skills = askGates(found);
        changesOrRefuse(replica.log().histories(rules.tenant()), skills);
        List<Manifest.File> files = skills.stream()
                .flatMap(skill -> skill.files().values().stream())
                .toList();
        return replica.write(
                rules,
                () -> replica.files().write(files, upload),
                histories -> changesOrRefuse(histories, skills),
                histories -> skills.stream()
                        .map(skill -> newestIfSame(histories, skill).orElseThrow())
                        .toList());
    }

    private List<SkillContent> findSkills() throws IOException {
        List<UploadedSkills.Found> found = UploadedSkills.find(upload, registrySettings.load());
        Histories histories = replica.log().latest(rules.tenant());
        for (UploadedSkills.Found skill : found) {
            String name = skill.content().name();
            rules.checkName(name)
                    .or(() -> checkSource(histories.of(name)))
                    .ifPresent(
                            why -> upload.problems().add(Problem.of(Problem.Severity.ERROR, skill.location(), 0, why)));
        }
        return found.stream().map(UploadedSkills.Found::content).toList();
    }

    /** A source's skill counts as deployed also under review, or an upload that needs no review could take its place. */
    private Optional<String> checkSource(List<SkillVersion> history) {
        return history.stream()
                .filter(version -> !replica.settings().overrideDeployed()
                        && version.origin().isPresent()
                        && Set.of(Status.PENDING, Status.STAGED, Status.RELEASED)
                                .contains(version.status()))
                .findFirst()
                .map(version -> "The skill " + Text.quote(version.name()) + " comes from "
                        + version.summary().source()
                        + ". Choose another name, or set skills.repository.override-deployed=true.");
    }

    /** Returns the skills with what the gates said of them. An error is also added to the upload, which refuses it. */
    private List<SkillContent> askGates(List<SkillContent> skills) throws IOException {
        List<SkillContent> checked = new ArrayList<>();
        for (SkillContent skill : skills) {
            try {
                checked.add(Gates.check(skill, rules, upload, upload.problems()));
            } catch (Gates.NoVerdict e) {
                upload.refuse(skill.folder(), String.valueOf(e.getMessage()));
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
            int number = histories.of(skill.name()).size() + (same.isPresent() ? 0 : 1);
            Status status = same.map(SkillVersion::status).orElse(Status.PENDING);
            if (same.isEmpty()) {
                added.add(skill);
                changes.add(new Change(Action.PUBLISHED, skill.name(), number, "", skill));
            }
            if (!replica.settings().review() && (status == Status.PENDING || status == Status.RETIRED)) {
                changes.add(new Change(Action.RELEASED, skill.name(), number, "", null));
            }
        }
        Stream.of(
                        rules.checkCount(
                                histories, changes.stream().map(Change::name).toList()),
                        rules.checkQuota(histories, added))
                .flatMap(Optional::stream)
                .forEach(why -> upload.refuse("", why));
        UploadRefusedException.throwIfAnyError(upload.problems());
        return changes;
    }

    /** Returns the newest version of the skill's name, if it has the same content. */
    private static Optional<SkillVersion> newestIfSame(Histories histories, SkillContent skill) {
        return histories.of(skill.name()).stream()
                .reduce((older, newer) -> newer)
                .filter(version -> version.status() != Status.PURGED
                        && version.summary().contentHash().equals(skill.contentHash()));
    }
}
