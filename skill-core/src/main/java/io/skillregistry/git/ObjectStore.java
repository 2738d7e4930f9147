package io.skillregistry.git;

import io.skillregistry.internal.content.Blobs;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.eclipse.jgit.attributes.AttributesNodeProvider;
import org.eclipse.jgit.errors.MissingObjectException;
import org.eclipse.jgit.lib.AbbreviatedObjectId;
import org.eclipse.jgit.lib.AnyObjectId;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.ObjectDatabase;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectInserter;
import org.eclipse.jgit.lib.ObjectLoader;
import org.eclipse.jgit.lib.ObjectReader;
import org.eclipse.jgit.lib.Ref;
import org.eclipse.jgit.lib.RefDatabase;
import org.eclipse.jgit.lib.RefRename;
import org.eclipse.jgit.lib.RefUpdate;
import org.eclipse.jgit.lib.ReflogReader;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.lib.RepositoryBuilder;
import org.eclipse.jgit.lib.StoredConfig;
import org.eclipse.jgit.transport.PackParser;
import org.eclipse.jgit.util.FS;
import org.jspecify.annotations.Nullable;

/**
 * A git repository that is only objects, which it keeps in {@link Blobs}. It has no folder, so it has no working tree, hooks
 * or configuration. Most of its methods are stubs that JGit asks for.
 *
 * <p>JGit's own repository on files cannot take its place, as measured with JGit 7.8:
 *
 * <ul>
 *   <li>It inherits {@code ~/.gitconfig}, with {@code http.sslVerify=false} if that is there.
 *   <li>Its first fetch on a file system spends over three seconds on timing that system's clock, and saves the result in
 *       {@code ~/.config/jgit}. A new container pays that at each start.
 *   <li>It holds both versions of a changed file in the heap, so one edit to a 30 MB file fails with a 24 MB heap.
 * </ul>
 *
 * <p>The hook against the first two is {@code SystemReader}, which is one for the whole JVM. A remote that is a folder
 * pays the second all the same, because JGit opens it as such a repository.
 */
final class ObjectStore extends Repository {

    final Blobs blobs;

    /** The commits that it holds whole. Their parents are not held. */
    final Set<ObjectId> commits;

    private final long maxSize;

    ObjectStore(Blobs blobs, Set<ObjectId> commits, long maxSize) {
        super(new RepositoryBuilder().setFS(FS.DETECTED));
        this.blobs = blobs;
        this.commits = commits;
        this.maxSize = maxSize;
    }

    /** Returns an object's id in the blobs. A file's is its id in git, which is what a manifest holds. */
    static String key(AnyObjectId id, int type) {
        return type == Constants.OBJ_BLOB ? id.name() : type + id.name();
    }

    @Override
    public ObjectDatabase getObjectDatabase() {
        return new ObjectDatabase() {
            @Override
            public ObjectReader newReader() {
                return new Reader();
            }

            @Override
            public ObjectInserter newInserter() {
                return new ObjectInserter.Formatter() {
                    @Override
                    public PackParser newPackParser(InputStream in) {
                        return new PackReader(ObjectStore.this, in, maxSize);
                    }

                    @Override
                    public ObjectReader newReader() {
                        return new Reader();
                    }

                    @Override
                    public void flush() {}
                };
            }

            @Override
            public Set<ObjectId> getShallowCommits() {
                return commits;
            }

            /** The caller of the fetch adds the commit, once it has found it whole. */
            @Override
            public void setShallowCommits(Set<ObjectId> shallow) {}

            @Override
            public long getApproximateObjectCount() {
                return blobs.ids().size();
            }

            @Override
            public void close() {}
        };
    }

    private final class Reader extends ObjectReader {
        @Override
        public ObjectLoader open(AnyObjectId id, int wanted) throws IOException {
            for (int type = Constants.OBJ_COMMIT; type <= Constants.OBJ_TAG; type++) {
                if ((wanted == OBJ_ANY || wanted == type) && blobs.has(key(id, type))) {
                    return new ObjectLoader.SmallObject(type, blobs.read(key(id, type)));
                }
            }
            throw new MissingObjectException(id.copy(), "object");
        }

        /** Only commits are looked for by the start of their ids. */
        @Override
        public Collection<ObjectId> resolve(AbbreviatedObjectId start) {
            return blobs.ids().stream()
                    .filter(key -> key.length() > Constants.OBJECT_ID_STRING_LENGTH
                            && key.startsWith(Constants.OBJ_COMMIT + start.name()))
                    .map(key -> ObjectId.fromString(key.substring(1)))
                    .toList();
        }

        @Override
        public Set<ObjectId> getShallowCommits() {
            return commits;
        }

        @Override
        public ObjectReader newReader() {
            return this;
        }

        @Override
        public void close() {}
    }

    @Override
    public StoredConfig getConfig() {
        return new StoredConfig() {
            @Override
            public void load() {}

            @Override
            public void save() {}
        };
    }

    @Override
    public RefDatabase getRefDatabase() {
        return new RefDatabase() {
            @Override
            @SuppressWarnings("deprecation")
            public Map<String, Ref> getRefs(String prefix) {
                return Map.of();
            }

            @Override
            public List<Ref> getAdditionalRefs() {
                return List.of();
            }

            @Override
            public @Nullable Ref exactRef(String name) {
                return null;
            }

            @Override
            public ReflogReader getReflogReader(Ref ref) {
                throw new UnsupportedOperationException();
            }

            @Override
            public Ref peel(Ref ref) {
                return ref;
            }

            @Override
            public boolean isNameConflicting(String name) {
                return false;
            }

            @Override
            public RefUpdate newUpdate(String name, boolean detach) throws IOException {
                throw new IOException("It holds no refs");
            }

            @Override
            public RefRename newRename(String from, String to) throws IOException {
                throw new IOException("It holds no refs");
            }

            @Override
            public void create() {}

            @Override
            public void close() {}
        };
    }

    @Override
    public AttributesNodeProvider createAttributesNodeProvider() {
        throw new UnsupportedOperationException("It has no working tree");
    }

    @Override
    public String getIdentifier() {
        return "skills";
    }

    @Override
    public void create(boolean bare) {}

    @Override
    public void scanForRepoChanges() {}

    @Override
    public void notifyIndexChanged(boolean internal) {}
}
