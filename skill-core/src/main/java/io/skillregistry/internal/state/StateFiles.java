package io.skillregistry.internal.state;

import static java.util.Objects.requireNonNull;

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
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The default store: the user and project files of {@code san}, and one file for each tenant, so that a write costs the
 * same however many tenants there are.
 */
public final class StateFiles implements StateStore {

    /** The user's file, unless that is the project's too, and then the project's. */
    private final Map<StateScope, StateFile> sharedFiles = new LinkedHashMap<>();

    private final Path tenantFolder;
    private final Map<String, StateFile> tenantFiles = new HashMap<>();

    /** The files whose tenant is unknown. Each call reports their damage again, so that no write hides it. */
    private final Set<StateFile> unowned = new HashSet<>();

    public StateFiles(Path userFile, Path projectFile) {
        Path project = projectFile.toAbsolutePath().normalize();
        Path user = userFile.toAbsolutePath().normalize();
        if (!isSameFile(user, project)) {
            sharedFiles.put(StateScope.USER, new StateFile(user, StateScope.USER));
        }
        sharedFiles.put(StateScope.PROJECT, new StateFile(project, StateScope.PROJECT));
        this.tenantFolder = project.resolveSibling(project.getFileName() + ".tenants");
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
        return scope.tenantId().isPresent() || sharedFiles.containsKey(scope) ? scope : StateScope.PROJECT;
    }

    @Override
    public synchronized void read(Copy copy) {
        sharedFiles.values().forEach(file -> file.read(copy));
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
        tenantFiles.values().forEach(file -> file.readIfChanged(copy));
        unowned.clear();
        tenantFiles.values().stream().filter(StateFile::isUnowned).forEach(unowned::add);
    }

    @Override
    public synchronized void write(StateScope scope, String name, @Nullable SkillState state, String actor, Copy copy) {
        StateScope stored = storedAs(scope);
        StateFile written = stored.tenantId()
                .map(id -> tenantFiles.computeIfAbsent(
                        StateFile.nameFor(id), file -> new StateFile(tenantFolder.resolve(file), stored)))
                .orElseGet(() -> requireNonNull(sharedFiles.get(stored)));
        sharedFiles.values().stream().filter(file -> !file.equals(written)).forEach(file -> file.read(copy));
        written.write(stored, name, state, copy);
        unowned.remove(written);
        unowned.forEach(file -> file.report(copy));
    }

    @Override
    public String description() {
        return sharedFiles.values().stream().map(file -> file.path.toString()).collect(Collectors.joining(" and "));
    }
}
