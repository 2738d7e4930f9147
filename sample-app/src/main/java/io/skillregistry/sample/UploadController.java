package io.skillregistry.sample;

import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.SkillVersion;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.springframework.core.io.InputStreamResource;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.multipart.MultipartFile;

/** Takes a zip of skills as a multipart upload, and lets a reviewer download and release a version. */
@RestController
@RequestMapping("/api/versions")
class UploadController {

    record Version(String name, int number, SkillVersion.Status status, String digest, List<String> problems) {

        static Version of(SkillVersion version) {
            return new Version(
                    version.name(),
                    version.number(),
                    version.status(),
                    version.digest(),
                    version.problems().stream().map(Object::toString).toList());
        }
    }

    private final SkillRepository repository;

    UploadController(SkillRepository repository) {
        this.repository = repository;
    }

    @PostMapping
    List<Version> upload(@RequestParam MultipartFile file) throws IOException {
        try (InputStream zip = file.getInputStream()) {
            return repository.publish(zip).stream().map(Version::of).toList();
        }
    }

    @GetMapping(path = "/{name}/{number}", produces = "application/zip")
    InputStreamResource download(@PathVariable String name, @PathVariable int number) {
        return new InputStreamResource(repository.export(name, number));
    }

    @PostMapping("/{name}/{number}/release")
    Version release(@PathVariable String name, @PathVariable int number) {
        return Version.of(repository.release(name, number));
    }
}
