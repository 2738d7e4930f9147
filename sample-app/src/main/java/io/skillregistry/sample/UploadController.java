package io.skillregistry.sample;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.SkillVersion;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.eclipse.jgit.diff.DiffFormatter;
import org.eclipse.jgit.diff.HistogramDiff;
import org.eclipse.jgit.diff.RawText;
import org.eclipse.jgit.diff.RawTextComparator;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.InputStreamResource;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.multipart.MultipartFile;

/** Takes a zip of skills as a multipart upload, and lets a reviewer read, release, reject and roll back its versions. */
@RestController
@RequestMapping("/api/versions")
class UploadController {

    private static final int MOST_BYTES_COMPARED = 1 << 20;

    /** Names a version, in the path or in parameters. Only parameters can carry a name that holds a slash. */
    record Which(String name, int number, @Nullable String tenant) {

        /** A request without a name then gets a 404, as for any other name that has no versions. */
        Which {
            name = Objects.requireNonNullElse(name, "");
        }
    }

    /** The released number is that of the same name, or 0. The changes are the files that differ from that version. */
    record Version(
            String name,
            int number,
            SkillVersion.Status status,
            String digest,
            List<Trouble> problems,
            List<SkillVersion.Step> steps,
            int released,
            Map<String, String> changes) {}

    private final Tenants tenants;

    UploadController(Tenants tenants) {
        this.tenants = tenants;
    }

    @PostMapping
    List<Version> upload(@RequestParam MultipartFile file, @RequestParam @Nullable String tenant) throws IOException {
        try (InputStream zip = file.getInputStream()) {
            return tenants.repository(tenant).publish(zip).stream()
                    .map(this::describe)
                    .toList();
        }
    }

    /** Lists every version, the latest upload first. */
    @GetMapping
    Page<Version> list(@RequestParam(defaultValue = "50") int limit, @RequestParam @Nullable String tenant) {
        SkillRepository repository = tenants.repository(tenant);
        List<SkillVersion> versions = repository.names().stream()
                .flatMap(name -> repository.history(name).stream())
                .sorted(Comparator.comparing(version -> version.steps().get(0).time(), Comparator.reverseOrder()))
                .toList();
        return Page.of(versions, limit, this::describe);
    }

    @GetMapping(
            path = {"/{name}/{number}", "/zip"},
            produces = "application/zip")
    InputStreamResource download(Which which) {
        return new InputStreamResource(tenants.repository(which.tenant()).export(which.name(), which.number()));
    }

    /** Releasing an older version is the roll-back. */
    @PostMapping({"/{name}/{number}/release", "/release"})
    Version release(Which which) {
        return describe(tenants.repository(which.tenant()).release(which.name(), which.number()));
    }

    @PostMapping("/reject")
    Version reject(Which which, @RequestParam(defaultValue = "") String reason) {
        return describe(tenants.repository(which.tenant()).reject(which.name(), which.number(), reason));
    }

    @PostMapping("/withdraw")
    void withdraw(@RequestParam String name, @RequestParam @Nullable String tenant) {
        tenants.repository(tenant).withdraw(name);
    }

    /** Compares one file with the released version's, line by line. */
    @GetMapping(path = "/diff", produces = MediaType.APPLICATION_OCTET_STREAM_VALUE)
    byte[] diff(Which which, @RequestParam String path) throws IOException {
        SkillRepository repository = tenants.repository(which.tenant());
        byte[] before = read(repository, which.name(), released(repository, which.name()), path);
        byte[] after = read(repository, which.name(), which.number(), path);
        if (Math.max(before.length, after.length) > MOST_BYTES_COMPARED) {
            return "The file is over 1 MB, so it is not compared. Download the version to read it.".getBytes(UTF_8);
        }
        RawText old = new RawText(before);
        RawText now = new RawText(after);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (DiffFormatter formatter = new DiffFormatter(out)) {
            formatter.format(new HistogramDiff().diff(RawTextComparator.DEFAULT, old, now), old, now);
        }
        return out.toByteArray();
    }

    private static byte[] read(SkillRepository repository, String name, int number, String path) throws IOException {
        if (number == 0 || !repository.version(name, number).files().contains(path)) {
            return new byte[0];
        }
        try (InputStream file = repository.open(name, number, path)) {
            return file.readNBytes(MOST_BYTES_COMPARED + 1);
        }
    }

    private static int released(SkillRepository repository, String name) {
        return repository.history(name).stream()
                .filter(version -> version.status() == SkillVersion.Status.RELEASED)
                .mapToInt(SkillVersion::number)
                .findFirst()
                .orElse(0);
    }

    private Version describe(SkillVersion version) {
        SkillRepository repository = tenants.repository(version.tenant().orElse(null));
        return new Version(
                version.name(),
                version.number(),
                version.status(),
                version.digest(),
                version.problems().stream().map(Trouble::of).toList(),
                version.steps(),
                released(repository, version.name()),
                repository.diff(version.name(), version.number()));
    }
}
