package io.skillregistry.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.skillregistry.Problem;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.StateStore;
import io.skillregistry.StateStoreException;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The user and project files of {@code san}, and one more file for each tenant, so that no write grows with their number. */
public final class FileStateStore implements StateStore {

    private final StateFile project;
    private final @Nullable StateFile user;
    private final Path tenantFolder;
    private final Map<String, StateFile> tenants = new HashMap<>();
    private final Map<String, StateScope> owners = new HashMap<>();

    public FileStateStore(Path userFile, Path projectFile) {
        Path projectPath = projectFile.toAbsolutePath().normalize();
        Path userPath = userFile.toAbsolutePath().normalize();
        this.project = new StateFile(projectPath);
        this.user = isSameFile(userPath, projectPath) ? null : new StateFile(userPath);
        this.tenantFolder = projectPath.resolveSibling(projectPath.getFileName() + ".tenants");
    }

    private static boolean isSameFile(Path a, Path b) {
        try {
            return DurableFile.real(a).equals(DurableFile.real(b));
        } catch (IOException e) {
            return a.equals(b);
        }
    }

    @Override
    public StateScope storedAs(StateScope scope) {
        return user == null && scope.equals(StateScope.USER) ? StateScope.PROJECT : scope;
    }

    @Override
    public synchronized void read(Copy copy) {
        readShared(null, copy);
        if (Files.isDirectory(tenantFolder)) {
            try (DirectoryStream<Path> files = Files.newDirectoryStream(tenantFolder, "t-*.json")) {
                for (Path file : files) {
                    tenants.computeIfAbsent(file.getFileName().toString(), name -> new StateFile(file));
                }
            } catch (IOException | DirectoryIteratorException e) {
                throw new StateStoreException(
                        "Cannot list " + tenantFolder + " (" + Text.reason(e) + "). Make it readable.", e);
            }
        }
        for (Map.Entry<String, StateFile> entry : tenants.entrySet()) {
            StateFile file = entry.getValue();
            file.poll();
            Optional<StateScope> named = owner(entry.getKey(), file);
            named.ifPresent(scope -> owners.put(entry.getKey(), scope));
            StateScope owner = owners.get(entry.getKey());
            if (owner != null) {
                tell(owner, file, copy);
            }
            if (named.isEmpty()
                    && (file.problem() != null
                            ? owner == null
                            : !file.document().states().isEmpty())) {
                copy.report(
                        StateScope.PROJECT,
                        Objects.requireNonNullElseGet(
                                file.problem(),
                                () -> Problem.of(
                                        Problem.Severity.ERROR,
                                        file.path().toUri(),
                                        0,
                                        "The file's \"tenant\" key is missing or does not fit its name. Restore the key, or remove the file.")));
            }
        }
    }

    private static Optional<StateScope> owner(String fileName, StateFile file) {
        try {
            return file.document()
                    .tenant()
                    .filter(id -> fileName(id).equals(fileName))
                    .map(StateScope::tenant);
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    private void readShared(@Nullable StateScope except, Copy copy) {
        if (user != null && !StateScope.USER.equals(except)) {
            user.read();
            tell(StateScope.USER, user, copy);
        }
        if (!StateScope.PROJECT.equals(except)) {
            project.read();
            tell(StateScope.PROJECT, project, copy);
        }
    }

    private static void tell(StateScope scope, StateFile file, Copy copy) {
        copy.replace(scope, file.document().states());
        Problem problem = file.problem();
        if (problem != null) {
            copy.report(scope, problem);
        }
    }

    @Override
    public synchronized void write(StateScope scope, String name, @Nullable SkillState state, String actor, Copy copy) {
        StateScope stored = storedAs(scope);
        readShared(stored, copy);
        StateFile file = stored.tenantId()
                .map(this::tenantFile)
                .orElse(stored.equals(StateScope.USER) ? requireNonNull(user) : project);
        file.write(name, state, stored.tenantId().orElse(null), () -> tell(stored, file, copy));
    }

    private StateFile tenantFile(String id) {
        String fileName = fileName(id);
        owners.put(fileName, StateScope.tenant(id));
        return tenants.computeIfAbsent(fileName, name -> new StateFile(tenantFolder.resolve(name)));
    }

    /** The hash tells ids apart on any file system; the part before it is for people. */
    private static String fileName(String id) {
        try {
            byte[] hash = MessageDigest.getInstance("SHA-256").digest(id.getBytes(UTF_8));
            return "t-" + Text.cut(id.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-"), 40) + "-"
                    + HexFormat.of().formatHex(hash, 0, 16) + ".json";
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256", e);
        }
    }

    @Override
    public String description() {
        return user == null ? project.path().toString() : user.path() + " and " + project.path();
    }
}
