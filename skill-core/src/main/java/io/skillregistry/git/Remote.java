package io.skillregistry.git;

import static java.util.Objects.requireNonNull;

import io.skillregistry.internal.content.Blobs;
import io.skillregistry.internal.text.Text;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jgit.errors.TransportException;
import org.eclipse.jgit.lib.AbbreviatedObjectId;
import org.eclipse.jgit.lib.NullProgressMonitor;
import org.eclipse.jgit.lib.ObjectChecker;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectIdRef;
import org.eclipse.jgit.lib.ObjectReader;
import org.eclipse.jgit.lib.Ref;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.lib.RepositoryCache.FileKey;
import org.eclipse.jgit.revwalk.RevCommit;
import org.eclipse.jgit.transport.BasePackFetchConnection;
import org.eclipse.jgit.transport.FetchConnection;
import org.eclipse.jgit.transport.RefSpec;
import org.eclipse.jgit.transport.SshTransport;
import org.eclipse.jgit.transport.TagOpt;
import org.eclipse.jgit.transport.Transport;
import org.eclipse.jgit.transport.TransportHttp;
import org.eclipse.jgit.transport.URIish;
import org.eclipse.jgit.util.FS;
import org.jspecify.annotations.Nullable;

/** Asks the remote which commit the ref names, and downloads that commit without its history. */
final class Remote {

    /** The last commit that was too large. */
    private record Refusal(ObjectId commit, TooLarge reason) {}

    private interface Exchange<T> {
        T over(FetchConnection connection) throws IOException;
    }

    /** As GitHub, GitLab, Gitea and Bitbucket show a folder or a file: the repository, the kind of page, and the ref with the path. */
    private static final Pattern BROWSER_ADDRESS =
            Pattern.compile("(https?://[^/]+/.+?)(?:/-)?/(tree|blob|src/(?:branch|tag|commit)|src)/(.+)");

    private static final List<String> ALL_REFS = List.of("refs/heads/*", "refs/tags/*");

    private final GitSettings settings;

    /** The address with the password of the latest fetch. */
    private volatile GitAddress address;

    /** Whether the address has ever answered as a repository. */
    private volatile boolean connected;

    /** The commit of the latest download. */
    private volatile @Nullable ObjectId wanted;

    private volatile @Nullable Refusal refusal;

    /** The size past which the objects are dropped and downloaded anew, because most of them are no longer used. */
    private volatile long sizeLimit;

    Remote(GitSettings settings) {
        this.settings = settings;
        this.address = settings.address;
    }

    /** Downloads what the last commit lacks of the ref's, and reads that. A commit that is too large is tried once. */
    Commit fetch(@Nullable Commit last) throws IOException {
        address = settings.login();
        try {
            return last != null && last.basis() != null && last.blobs().size() <= sizeLimit
                    ? fetchOnto(last)
                    : fetchAnew(last);
        } catch (IOException e) {
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                ObjectId refused = wanted;
                if (refused != null && cause instanceof TooLarge reason) {
                    refusal = new Refusal(refused, reason);
                    throw reason;
                }
            }
            throw explainBrowserAddress(e);
        }
    }

    /** Downloads the whole commit into a new store. */
    private Commit fetchAnew(@Nullable Commit last) throws IOException {
        ObjectId held = last == null ? null : ObjectId.fromString(last.id());
        Blobs blobs = new Blobs();
        Commit read = null;
        try (ObjectStore into = new ObjectStore(blobs, Set.of(), settings.maxSize)) {
            ObjectId id = fetch(into, held);
            if (last != null && id.equals(held)) {
                return last;
            }
            read = Commit.read(settings, into, into.parseCommit(id), null);
            return withLimit(read);
        } finally {
            if (read == null) {
                blobs.close();
            }
        }
    }

    /** Downloads the difference into the last commit's store, and moves to a new store if that one holds what it must not keep. */
    private Commit fetchOnto(Commit last) throws IOException {
        ObjectId held = ObjectId.fromString(last.id());
        boolean hasLeftovers =
                last.blobs().size() != requireNonNull(last.basis()).storeSize();
        try (ObjectStore into = new ObjectStore(last.blobs(), Set.of(held), settings.maxSize)) {
            ObjectId id = fetch(into, held);
            if (id.equals(held)) {
                return hasLeftovers ? last.alone(into) : last;
            }
            RevCommit commit = into.parseCommit(id);
            Commit read = Commit.read(settings, into, commit, last);
            // Unless it follows the last commit directly, a force-push may have removed a secret that the store holds.
            return !hasLeftovers && Arrays.asList(commit.getParents()).contains(held)
                    ? read
                    : withLimit(read.alone(into));
        }
    }

    private Commit withLimit(Commit inOwnStore) {
        sizeLimit = 2 * inOwnStore.blobs().size() + (1 << 20);
        return inOwnStore;
    }

    /** Says what to write in place of a page's address. Only the remote's refs tell where the ref ends and the path begins. */
    private IOException explainBrowserAddress(IOException failure) {
        Matcher page = BROWSER_ADDRESS.matcher(address.remote());
        if (!page.matches() || connected) {
            return failure;
        }
        String rest = GitAddress.decode(page.group(3)).replaceFirst("/+$", "");
        String ref = rest.split("/", -1)[0];
        GitAddress repository =
                GitAddress.parse(page.group(1)).withUser(address.user()).withPassword(address.password());
        String doubt = "";
        try (Blobs none = new Blobs();
                ObjectStore store = new ObjectStore(none, Set.of(), settings.maxSize)) {
            ref = connect(repository, store, ALL_REFS, FetchConnection::getRefs).stream()
                    .map(each -> Repository.shortenRefName(each.getName()))
                    .filter(name -> (rest + "/").startsWith(name + "/"))
                    .max(Comparator.comparingInt(String::length))
                    .orElse(ref);
        } catch (IOException e) {
            doubt = "; if the branch's name has a slash, move that part from path to ref";
        }
        String path = rest.substring(ref.length())
                .replaceFirst(page.group(2).equals("blob") ? "/[^/]*$" : "(?i)/SKILL\\.md$", "")
                .replaceFirst("^/", "");
        return new IOException("this is the address of a web page; write uri: " + page.group(1) + ", ref: " + ref
                + (path.isEmpty() ? "" : ", path: " + path) + doubt);
    }

    /** Returns the commit that the ref names, which is downloaded unless it is the one that is held. */
    private ObjectId fetch(ObjectStore into, @Nullable ObjectId held) throws IOException {
        String ref = settings.ref;
        String digits = ref.toLowerCase(Locale.ROOT);
        if (held != null && (held.name().equals(digits) || held.equals(localTip()))) {
            return held;
        }
        Optional<ObjectId> found = connect(address, into, List.of(ref), connection -> {
            connected = true;
            if (ObjectId.isId(digits)) {
                return downloadById(into, connection, ObjectId.fromString(digits));
            }
            // What looks like the start of an id may be a branch or a tag, such as 20260101, and that comes first.
            Ref named = find(connection::getRef);
            if (named != null) {
                return Optional.of(download(into, held, connection, named));
            }
            if (!digits.matches("\\p{XDigit}{7,40}")) {
                throw new IOException(
                        "the remote has no branch or tag " + Text.quote(ref) + "; push it, or correct the ref");
            }
            return Optional.ofNullable(held).filter(id -> id.name().startsWith(digits));
        });
        return found.isPresent() ? found.get() : searchHistory(into, digits);
    }

    /** Gives nothing if the server refuses the id, as one does that sends only the tips of its refs. */
    private Optional<ObjectId> downloadById(ObjectStore into, FetchConnection connection, ObjectId id)
            throws IOException {
        try {
            return Optional.of(
                    download(into, null, connection, new ObjectIdRef.Unpeeled(Ref.Storage.NETWORK, id.name(), id)));
        } catch (TransportException e) {
            if (!String.valueOf(e.getMessage()).contains(id.name())) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /** Downloads every branch and tag with its history. The zero id stands for that download if it is too large. */
    private ObjectId searchHistory(ObjectStore into, String digits) throws IOException {
        return connect(address, into, ALL_REFS, connection -> {
            failIfRefused(ObjectId.zeroId());
            connection.fetch(NullProgressMonitor.INSTANCE, connection.getRefs(), into.commits);
            try (ObjectReader objects = into.newObjectReader()) {
                Collection<ObjectId> found = objects.resolve(AbbreviatedObjectId.fromString(digits));
                if (found.size() != 1) {
                    throw new IOException("the remote has no single commit, branch or tag " + Text.quote(digits)
                            + "; correct the ref");
                }
                return found.iterator().next();
            }
        });
    }

    /** Reads the ref of a {@code file:} remote directly, because JGit's server would load the index of every pack. */
    private @Nullable ObjectId localTip() throws IOException {
        if (!settings.address.isFile()) {
            return null;
        }
        try (Repository local = FileKey.lenient(new File(settings.address.remote()), FS.DETECTED)
                .open(true)) {
            Map<String, Ref> refs = local.getRefDatabase().exactRef(fullNames().toArray(String[]::new));
            Ref tip = find(refs::get);
            return tip == null ? null : tip.getObjectId();
        }
    }

    private List<String> fullNames() {
        String ref = settings.ref;
        return ref.equals("HEAD") || ref.startsWith("refs/")
                ? List.of(ref)
                : List.of("refs/heads/" + ref, "refs/tags/" + ref);
    }

    private @Nullable Ref find(Function<String, @Nullable Ref> refs) throws IOException {
        String ref = settings.ref;
        List<Ref> found = fullNames().stream()
                .map(refs)
                .filter(each -> each != null && each.getObjectId() != null)
                .toList();
        // To prefer either would let someone who may push only tags, or only branches, replace the other.
        if (found.size() > 1) {
            throw new IOException(
                    Text.quote(ref) + " is both a branch and a tag; write refs/heads/" + ref + " or refs/tags/" + ref);
        }
        return found.isEmpty() ? null : found.get(0);
    }

    private ObjectId download(ObjectStore into, @Nullable ObjectId held, FetchConnection connection, Ref ref)
            throws IOException {
        ObjectId commit = Objects.requireNonNullElse(ref.getPeeledObjectId(), ref.getObjectId());
        if (!commit.equals(held)) {
            failIfRefused(commit);
            connection.fetch(NullProgressMonitor.INSTANCE, List.of(ref), into.commits);
        }
        return commit;
    }

    /** Notes which commit is about to be downloaded, and throws if it has already been found too large. */
    private void failIfRefused(ObjectId commit) throws TooLarge {
        wanted = commit;
        Refusal last = refusal;
        if (last != null && last.commit().equals(commit)) {
            throw last.reason();
        }
    }

    /** Opens a connection that lists these refs. It downloads without history, unless it is for all of them. */
    private <T> T connect(GitAddress address, ObjectStore into, List<String> refs, Exchange<T> exchange)
            throws IOException {
        URIish uri = uri(address);
        try (Transport transport = Transport.open(into, uri);
                SshLogin login = transport instanceof SshTransport ssh
                        ? new SshLogin(settings, address.password(), ssh)
                        : null) {
            // This bounds a silence. The caller bounds the whole fetch.
            transport.setTimeout((int) Math.min(settings.timeout.toSeconds() + 1, 86_400));

            transport.setTagOpt(TagOpt.NO_TAGS);
            // Old versions of git wrote modes and authors that the strict check would refuse.
            transport.setObjectChecker(
                    new ObjectChecker().setAllowLeadingZeroFileMode(true).setAllowInvalidPersonIdent(true));
            transport.setCredentialsProvider(null);
            if (!refs.equals(ALL_REFS)) {
                transport.setDepth(1);
            }
            if (transport instanceof TransportHttp http) {
                new HttpLogin(address, uri).prepare(http);
            }
            try (FetchConnection connection = transport.openFetch(refs.stream()
                    .map(ref -> new RefSpec(ref, RefSpec.WildcardMode.ALLOW_MISMATCH))
                    .toList())) {
                // On a server of plain files, JGit would read the whole history and pass by the limit on size.
                if (!(connection instanceof BasePackFetchConnection)) {
                    throw new IOException(
                            "the server does not speak git's smart HTTP protocol; check the URI, or serve the repository with git http-backend");
                }
                return exchange.over(connection);
            }
        }
    }

    /** Says why a fetch failed. Only this text is kept, without the login, which an exception could carry into a log. */
    String describe(Throwable failure) {
        Throwable root = failure;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        String text = failure instanceof IOException && failure.getMessage() != null
                ? failure.getMessage()
                : Text.reason(failure);
        if (root.getMessage() != null && !text.contains(root.getMessage())) {
            text += ": " + Text.reason(root);
        }
        String advice = failure instanceof LinkageError
                ? "; use JGit " + GitSettings.JGIT_VERSION + ", and its SSH module in the same version"
                : address.isSsh() ? SshLogin.advice(text) : HttpLogin.advice(text);
        return Text.cutWithNote(Text.oneLine(address.redact(text)), 500) + advice;
    }

    private static URIish uri(GitAddress address) throws IOException {
        try {
            URIish uri = new URIish(address.remote());
            return address.isSsh() && !address.user().isEmpty() ? uri.setUser(address.user()) : uri;
        } catch (URISyntaxException e) {
            throw new IOException("the URI is not valid", e);
        }
    }
}
