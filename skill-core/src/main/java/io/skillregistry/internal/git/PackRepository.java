package io.skillregistry.internal.git;

import static java.util.Objects.requireNonNull;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.eclipse.jgit.internal.storage.dfs.DfsInserter;
import org.eclipse.jgit.internal.storage.dfs.DfsObjDatabase;
import org.eclipse.jgit.internal.storage.dfs.DfsOutputStream;
import org.eclipse.jgit.internal.storage.dfs.DfsPackDescription;
import org.eclipse.jgit.internal.storage.dfs.DfsPackParser;
import org.eclipse.jgit.internal.storage.dfs.DfsReader;
import org.eclipse.jgit.internal.storage.dfs.DfsReaderOptions;
import org.eclipse.jgit.internal.storage.dfs.DfsRepository;
import org.eclipse.jgit.internal.storage.dfs.DfsRepositoryDescription;
import org.eclipse.jgit.internal.storage.dfs.InMemoryRepository;
import org.eclipse.jgit.internal.storage.dfs.ReadableChannel;
import org.eclipse.jgit.internal.storage.pack.PackExt;
import org.eclipse.jgit.internal.storage.pack.PackWriter;
import org.eclipse.jgit.lib.NullProgressMonitor;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectInserter;
import org.eclipse.jgit.lib.RefDatabase;
import org.eclipse.jgit.storage.pack.PackConfig;
import org.eclipse.jgit.util.FS;
import org.jspecify.annotations.Nullable;

/**
 * A git repository that consists of packs alone. It has no folder, so it has no working tree, hooks, configuration or
 * lock files. Each fetch writes to a new one that shares the packs of the last, and a failed fetch is simply dropped.
 */
final class PackRepository extends DfsRepository {

    private static final DfsRepositoryDescription NAME = new DfsRepositoryDescription("skills");
    private static final int MAX_PACKS = 32;
    private static final long SLACK_BYTES = 1 << 20;

    private final List<Pack> packs;
    private final Set<ObjectId> commits;
    private final long maxSize;
    private final Database database = new Database();
    private final RefDatabase noRefs = new InMemoryRepository(NAME).getRefDatabase();

    /**
     * @param commits the commits that the packs hold whole; their parents are not held
     * @param maxSize the most bytes that one fetch may add
     */
    PackRepository(List<Pack> packs, Collection<ObjectId> commits, long maxSize) {
        super(new InMemoryRepository.Builder().setRepositoryDescription(NAME).setFS(FS.DETECTED));
        this.packs = new CopyOnWriteArrayList<>(packs);
        this.commits = Set.copyOf(commits);
        this.maxSize = maxSize;
    }

    List<Pack> packs() {
        return List.copyOf(packs);
    }

    Set<ObjectId> commits() {
        return commits;
    }

    /** Returns whether the packs that were added to the first have become too many or too large. */
    boolean needsCompacting() {
        long size = packs.stream().mapToLong(Pack::size).sum();
        return packs.size() > MAX_PACKS || size > 2 * packs.get(0).size() + SLACK_BYTES;
    }

    /** Returns a repository with one pack, which holds these commits and nothing else. */
    PackRepository compact(Collection<ObjectId> kept) throws IOException {
        PackConfig config = new PackConfig();
        config.setDeltaCompress(false);
        try (DfsReader reader = database.newReader();
                PackWriter writer = new PackWriter(config, reader);
                ScratchFile objects = new ScratchFile();
                ScratchFile index = new ScratchFile()) {
            writer.setUseBitmaps(false);
            writer.setDeltaBaseAsOffset(true);
            writer.preparePack(NullProgressMonitor.INSTANCE, Set.copyOf(kept), PackWriter.NONE);
            writer.writePack(NullProgressMonitor.INSTANCE, NullProgressMonitor.INSTANCE, objects);
            writer.writeIndex(index);
            return new PackRepository(List.of(new Pack(newName(), objects.content(), index.content())), kept, maxSize);
        }
    }

    /** JGit caches blocks for the whole JVM by the name of their pack, so no name may be used twice. */
    static String newName() {
        return UUID.randomUUID().toString();
    }

    @Override
    public DfsObjDatabase getObjectDatabase() {
        return database;
    }

    @Override
    public RefDatabase getRefDatabase() {
        return noRefs;
    }

    private final class Database extends DfsObjDatabase {

        private final Map<PackExt, ScratchFile> incoming = new HashMap<>();

        Database() {
            super(PackRepository.this, new DfsReaderOptions());
        }

        @Override
        public DfsReader newReader() {
            return new DfsReader(this) {
                @Override
                public Set<ObjectId> getShallowCommits() {
                    return commits;
                }
            };
        }

        @Override
        public ObjectInserter newInserter() {
            return new DfsInserter(this) {
                @Override
                public DfsPackParser newPackParser(InputStream in) throws IOException {
                    DfsPackParser parser = super.newPackParser(new LimitedStream(in, maxSize));
                    parser.setMaxObjectSizeLimit(maxSize);
                    return parser;
                }
            };
        }

        @Override
        public Set<ObjectId> getShallowCommits() {
            return commits;
        }

        @Override
        public void setShallowCommits(Set<ObjectId> shallow) {
            // The caller of the fetch adds the commit, once it has found it whole.
        }

        @Override
        protected List<DfsPackDescription> listPacks() {
            List<DfsPackDescription> list = new ArrayList<>();
            for (Pack pack : packs) {
                DfsPackDescription description = new DfsPackDescription(NAME, pack.name(), PackSource.RECEIVE);
                description.addFileExt(PackExt.PACK);
                description.addFileExt(PackExt.INDEX);
                list.add(description.setFileSize(PackExt.PACK, pack.objects().capacity()));
            }
            return list;
        }

        @Override
        protected ReadableChannel openFile(DfsPackDescription description, PackExt kind) throws IOException {
            for (Pack pack : packs) {
                if (pack.name().equals(description.getPackName()) && (kind == PackExt.PACK || kind == PackExt.INDEX)) {
                    return new BufferChannel(kind == PackExt.PACK ? pack.objects() : pack.index());
                }
            }
            throw new FileNotFoundException(description.getFileName(kind));
        }

        @Override
        protected DfsPackDescription newPack(PackSource source) {
            return new DfsPackDescription(NAME, newName(), source);
        }

        @Override
        protected DfsOutputStream writeFile(DfsPackDescription description, PackExt kind) throws IOException {
            ScratchFile file = new ScratchFile();
            incoming.put(kind, file);
            return file;
        }

        @Override
        protected void commitPackImpl(
                Collection<DfsPackDescription> added, @Nullable Collection<DfsPackDescription> replaced)
                throws IOException {
            packs.add(new Pack(
                    added.iterator().next().getPackName(),
                    requireNonNull(incoming.remove(PackExt.PACK)).content(),
                    requireNonNull(incoming.remove(PackExt.INDEX)).content()));
        }

        @Override
        protected void rollbackPack(Collection<DfsPackDescription> dropped) {
            incoming.clear();
        }

        @Override
        public long getApproximateObjectCount() {
            return 0;
        }
    }
}
