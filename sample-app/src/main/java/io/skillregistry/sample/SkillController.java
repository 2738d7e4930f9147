package io.skillregistry.sample;

import static io.skillregistry.sample.Words.place;
import static io.skillregistry.sample.Words.word;

import io.skillregistry.Explanation;
import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.InputStreamResource;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Reads skills and their files. Names travel as parameters, since real ones hold slashes. */
@RestController
@RequestMapping("/api")
class SkillController {

    record Detail(
            String location,
            String source,
            String version,
            String digest,
            String instructions,
            List<String> files,
            List<String> overrides) {}

    private final Tenants tenants;

    SkillController(Tenants tenants) {
        this.tenants = tenants;
    }

    @GetMapping("/skills")
    List<Row> skills(@RequestParam @Nullable String tenant) {
        return tenants.view(tenant).list().stream()
                .map(skill -> Row.of(tenants.explain(skill.fullName(), tenant)))
                .toList();
    }

    @GetMapping("/skill")
    Detail skill(@RequestParam String name, @RequestParam @Nullable String tenant) {
        Explanation why = tenants.explain(name, tenant);
        Skill skill = why.skill();
        return new Detail(
                skill.location().toString(),
                place(skill.location()),
                skill.version(),
                digest(skill),
                skill.instructions(),
                skill.files(),
                why.overridden().stream()
                        .map(lost -> word(lost.scope()) + ": " + place(lost.location()))
                        .toList());
    }

    /** One file that cannot be read leaves a skill without a digest, but the rest of it can still be shown. */
    private static String digest(Skill skill) {
        try {
            return skill.digest();
        } catch (SkillException e) {
            return "unknown: " + e.getMessage();
        }
    }

    @GetMapping("/file")
    ResponseEntity<InputStreamResource> file(
            @RequestParam String name, @RequestParam String path, @RequestParam @Nullable String tenant) {
        // Never the file's own type: a skill's HTML must not run as this site.
        return ResponseEntity.ok()
                .contentType(MediaType.APPLICATION_OCTET_STREAM)
                .body(new InputStreamResource(tenants.view(tenant).require(name).open(path)));
    }
}
