package io.skillregistry.sample;

import io.skillregistry.agent.SkillUsage;
import io.skillregistry.shell.MadeFile;
import java.io.IOException;
import java.io.InputStream;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/**
 * Offers the files that a chat's scripts made for download, each under an id that cannot be guessed. It keeps a copy,
 * because a later turn may change the file.
 */
@RestController
class MadeFiles {

    private static final int MOST_IN_A_REPLY = 20;
    private static final int MOST_BYTES = 16 << 20;
    private static final int MOST_BYTES_IN_ALL = 64 << 20;

    /** The id is {@code ""} for a file that is too large, or gone. */
    record Link(String id, String path, long size) {}

    private final Map<String, byte[]> files = new LinkedHashMap<>();
    private long bytes;

    /** Offers a reply's results, or if it has none, whatever else it made. */
    List<Link> offer(SkillUsage usage) {
        return (usage.outputs().isEmpty() ? usage.filesMade() : usage.outputs())
                .stream().limit(MOST_IN_A_REPLY).map(this::offer).toList();
    }

    private Link offer(MadeFile file) {
        try (InputStream in = file.open()) {
            byte[] content = in.readNBytes(MOST_BYTES + 1);
            return new Link(content.length > MOST_BYTES ? "" : keep(content), file.path(), file.size());
        } catch (IOException gone) {
            return new Link("", file.path(), file.size());
        }
    }

    private synchronized String keep(byte[] content) {
        String id = UUID.randomUUID().toString();
        files.put(id, content);
        bytes += content.length;
        for (Iterator<byte[]> oldest = files.values().iterator(); bytes > MOST_BYTES_IN_ALL; oldest.remove()) {
            bytes -= oldest.next().length;
        }
        return id;
    }

    @GetMapping(path = "/api/chat/files/{id}", produces = MediaType.APPLICATION_OCTET_STREAM_VALUE)
    synchronized byte[] download(@PathVariable String id) {
        byte[] content = files.get(id);
        if (content == null) {
            throw new ResponseStatusException(HttpStatus.NOT_FOUND, "The file is no longer offered.");
        }
        return content;
    }
}
