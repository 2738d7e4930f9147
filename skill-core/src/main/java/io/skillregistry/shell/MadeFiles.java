package io.skillregistry.shell;

import io.skillregistry.shell.Listing.Entry;
import io.skillregistry.shell.Workspaces.Owner;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The files that one request has made. An output is copied to this machine whenever the request changes it, so it is
 * current during the request, and neither a later one nor the loss of a pod can change it.
 */
final class MadeFiles {

    /** Where the copies are. They are cleaned up as a working folder is. */
    final Owner copies;

    private final ShellEngine shell;
    private final Owner key;
    private final Map<String, Made> made = new ConcurrentSkipListMap<>();

    MadeFiles(ShellEngine shell, Owner key) {
        this.shell = shell;
        this.key = key;
        this.copies = key.another();
    }

    List<MadeFile> all() {
        return List.copyOf(made.values());
    }

    /** Takes in what a command or a write has changed. */
    void update(Workspace workspace, Listing before, Listing after) throws IOException {
        after.entries.forEach((path, entry) -> {
            if (entry.kind() == Listing.Kind.FILE
                    && path.startsWith(Sandbox.WORK + "/")
                    && !entry.equals(before.entries.get(path))) {
                made.computeIfAbsent(path, unused -> new Made(path, entry)).entry = entry;
            }
        });
        for (Iterator<Made> files = made.values().iterator(); files.hasNext(); ) {
            Made file = files.next();
            Entry now = after.entries.get(file.path);
            // An output outlasts a folder that was lost, and goes only if this request deletes it.
            boolean outlasts = file.copy != null && !before.entries.containsKey(file.path);
            if ((now == null || now.kind() != Listing.Kind.FILE) && !outlasts) {
                files.remove();
                replaceCopy(file, null);
            }
        }
        copy(workspace, Made::isOutput);
    }

    boolean areAllCopied() {
        return made.values().stream().allMatch(file -> file.entry.equals(file.copied));
    }

    void copy(Workspace workspace, Predicate<Made> which) throws IOException {
        for (Made file : made.values()) {
            if (which.test(file) && !file.entry.equals(file.copied)) {
                try (InputStream content = workspace.open(file.entry)) {
                    replaceCopy(file, content);
                }
            }
        }
    }

    private void replaceCopy(Made file, @Nullable InputStream content) throws IOException {
        Path old = file.copy;
        if (old == null && content == null) {
            return;
        }
        try (WorkingFolder folder =
                shell.folders.open(copies, true, shell.settings.timeout).orElseThrow()) {
            if (content != null) {
                String name =
                        file.path.substring(file.path.lastIndexOf('/') + 1).replaceAll("[^\\w.-]", "_");
                file.copy = folder.keep(content, name);
                file.copied = file.entry;
            }
            if (old != null) {
                folder.discard(old);
            }
        }
    }

    final class Made implements MadeFile {

        private final String path;
        private volatile Entry entry;
        private volatile @Nullable Entry copied;
        private volatile @Nullable Path copy;

        Made(String path, Entry entry) {
            this.path = path;
            this.entry = entry;
        }

        @Override
        public String path() {
            return path.substring(Sandbox.WORK.length() + 1);
        }

        @Override
        public long size() {
            return entry.size();
        }

        @Override
        public InputStream open() throws IOException {
            Path kept = copy;
            try {
                if (kept != null) {
                    return Files.newInputStream(kept);
                }
                try (Workspace workspace = shell.workspaces.require(key, false, shell.settings)) {
                    return workspace.open(entry);
                }
            } catch (NoSuchFileException e) {
                // It may have been copied or copied again just now.
                if (copy != null && !copy.equals(kept)) {
                    return open();
                }
                throw new NoSuchFileException(path());
            }
        }

        @Override
        public String toString() {
            return path() + " (" + size() + " bytes)";
        }
    }
}
