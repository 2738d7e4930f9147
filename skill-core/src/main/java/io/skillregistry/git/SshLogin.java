package io.skillregistry.git;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.sshd.common.util.security.SecurityUtils;
import org.eclipse.jgit.transport.SshTransport;
import org.eclipse.jgit.transport.UsernamePasswordCredentialsProvider;
import org.eclipse.jgit.transport.sshd.IdentityPasswordProvider;
import org.eclipse.jgit.transport.sshd.SshdSessionFactory;
import org.eclipse.jgit.transport.sshd.SshdSessionFactoryBuilder;

/**
 * Logs one transport in with a key. It reads no SSH configuration and asks no agent, so nothing on the machine can turn
 * off the check of the host's key. Only this class needs JGit's SSH module.
 */
final class SshLogin implements AutoCloseable {

    private final SshdSessionFactory sessions;

    SshLogin(GitSettings settings, String passphrase, SshTransport transport) throws IOException {
        Path home = Path.of(System.getProperty("user.home")).toAbsolutePath();
        SshdSessionFactoryBuilder builder = new SshdSessionFactoryBuilder()
                .setHomeDirectory(home.toFile())
                .setSshDirectory(home.resolve(".ssh").toFile())
                .setConfigStoreFactory((folder, file, user) -> null)
                .setConnectorFactory(null)
                .setPreferredAuthentications("publickey")
                .setKeyPasswordProvider(unused ->
                        new IdentityPasswordProvider(new UsernamePasswordCredentialsProvider("", passphrase)));
        if (settings.privateKey != null) {
            List<Path> keys = readable("private-key", settings.privateKey);
            builder.setDefaultIdentities(folder -> keys);
        }
        if (settings.knownHosts != null) {
            List<Path> hosts = readable("known-hosts", settings.knownHosts);
            builder.setDefaultKnownHostsFiles(folder -> hosts);
        }
        sessions = builder.build(null);
        transport.setSshSessionFactory(sessions);
    }

    /** The error does not repeat the value, which may be a key that was pasted in place of its file's name. */
    private static List<Path> readable(String setting, Path file) throws IOException {
        if (!Files.isReadable(file)) {
            throw new IOException(setting + " does not name a file that can be read");
        }
        return List.of(file);
    }

    /** Returns what to check when the server or the key was refused, or {@code ""} for any other failure. */
    static String advice(String failure) {
        String check = failure.contains("Server key did not validate")
                ? "; check that known-hosts holds this server's key"
                : failure.contains("Cannot log in") ? "; check private-key, and that the server accepts it" : "";
        boolean mayBeEd25519 = !check.isEmpty() || failure.contains("negotiate");
        return mayBeEd25519 && !SecurityUtils.isEDDSACurveSupported()
                ? check + "; an Ed25519 key needs the dependency org.bouncycastle:bcprov-jdk18on"
                : check;
    }

    @Override
    public void close() {
        sessions.close();
    }
}
