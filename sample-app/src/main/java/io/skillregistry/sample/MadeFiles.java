package io.skillregistry.sample;

import io.skillregistry.shell.MadeFile;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.springframework.core.io.InputStreamResource;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Offers the files that a chat's scripts made for download, each under an id that cannot be guessed. */
@RestController
class MadeFiles {

    private static final int MOST_RECENT = 1000;

    record Link(String id, String path, long size) {}

    private final Map<String, MadeFile> files = Collections.synchronizedMap(new LinkedHashMap<>() {
        @Override
        protected boolean removeEldestEntry(Map.Entry<String, MadeFile> eldest) {
            return size() > MOST_RECENT;
        }
    });

    Link offer(MadeFile file) {
        String id = UUID.randomUUID().toString();
        files.put(id, file);
        return new Link(id, file.path(), file.size());
    }

    @GetMapping("/api/chat/files/{id}")
    ResponseEntity<InputStreamResource> download(@PathVariable String id) throws IOException {
        MadeFile file = files.get(id);
        if (file == null) {
            throw new ResponseStatusException(HttpStatus.NOT_FOUND, "The file is no longer offered.");
        }
        try {
            return ResponseEntity.ok()
                    .contentType(MediaType.APPLICATION_OCTET_STREAM)
                    .body(new InputStreamResource(file.open()));
        } catch (NoSuchFileException e) {
            throw new ResponseStatusException(HttpStatus.NOT_FOUND, "The file has been deleted.", e);
        }
    }
}
