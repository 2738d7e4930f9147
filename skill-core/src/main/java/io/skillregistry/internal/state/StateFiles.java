package io.skillregistry.internal.state;

import static java.util.Objects.requireNonNull;

import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.StateStoreException;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The default store: the user and project files of {@code san}, and one file for each tenant, so that a write costs the
 * same however many tenants there are.
 */
public final class StateFiles {

    private final StateFile project;
    private final @Nullable StateFile user;
    private final Path tenantFolder;
    private final Map<String, StateFile> tenantFiles = new HashMap<>();

    /** The damaged files whose tenant is unknown, by name. Each call reports them again, so that no write hides them. */
    private final Map<String, StateReading> unowned = new HashMap<>();

    public StateFiles(Path userFile, Path projectFile) {
        Path projectPath = projectFile.toAbsolutePath().normalize();
        Path userPath = userFile.toAbsolutePath().normalize();
        this.project = new StateFile(projectPath, StateScope.PROJECT);
        this.user = isSameFile(userPath, projectPath) ? null : new StateFile(userPath, StateScope.USER);
        this.tenantFolder = projectPath.resolveSibling(projectPath.getFileName() + ".tenants");
    }

    private static boolean isSameFile(Path a, Path b) {
        try {
            return DurableFile.real(a).equals(DurableFile.real(b));
        } catch (IOException e) {
            return a.equals(b);
        }
    }

    /** Returns the project scope for the user scope when the two are one file. */
    public StateScope storedAs(StateScope scope) {
        return user == null && scope.equals(StateScope.USER) ? StateScope.PROJECT : scope;
    }

    /** Reads every file. */
    public synchronized List<StateReading> read() {
        List<StateReading> readings = readSharedFiles(null);
        if (Files.isDirectory(tenantFolder)) {
            try (DirectoryStream<Path> files = Files.newDirectoryStream(tenantFolder, "t-*.json")) {
                for (Path file : files) {
                    tenantFiles.computeIfAbsent(file.getFileName().toString(), name -> new StateFile(file, null));
                }
            } catch (IOException | DirectoryIteratorException e) {
                throw new StateStoreException(
                        "Cannot list " + tenantFolder + " (" + Text.reason(e) + "). Make it readable.", e);
            }
        }
        unowned.clear();
        for (StateFile file : tenantFiles.values()) {
            StateReading reading = file.readIfChanged();
            if (reading.scope() != null) {
                readings.add(reading);
            } else if (reading.problem() != null) {
                unowned.put(reading.fileName(), reading);
            }
        }
        readings.addAll(unowned.values());
        return readings;
    }

    /** Stores one state. Returns the written file and the shared files as they were just before. */
    public synchronized List<StateReading> write(StateScope scope, String name, @Nullable SkillState state) {
        StateScope stored = storedAs(scope);
        List<StateReading> readings = readSharedFiles(stored);
        StateFile file = stored.tenantId()
                .map(id -> tenantFiles.computeIfAbsent(
                        StateReading.tenantFileName(id),
                        fileName -> new StateFile(tenantFolder.resolve(fileName), stored)))
                .orElse(stored.equals(StateScope.USER) ? requireNonNull(user) : project);
        StateReading before = file.write(stored, name, state);
        unowned.remove(before.fileName());
        readings.add(before);
        readings.addAll(unowned.values());
        return readings;
    }

    private List<StateReading> readSharedFiles(@Nullable StateScope except) {
        List<StateReading> readings = new ArrayList<>();
        if (user != null && !StateScope.USER.equals(except)) {
            readings.add(user.read());
        }
        if (!StateScope.PROJECT.equals(except)) {
            readings.add(project.read());
        }
        return readings;
    }

    /** Returns the paths of the user and project files. */
    @Override
    public String toString() {
        return user == null ? project.path().toString() : user.path() + " and " + project.path();
    }
}
