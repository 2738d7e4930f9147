package io.skillregistry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyStore;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.apache.sshd.common.config.keys.KeyUtils;
import org.apache.sshd.common.config.keys.PublicKeyEntry;
import org.apache.sshd.common.config.keys.writer.openssh.OpenSSHKeyEncryptionContext;
import org.apache.sshd.common.config.keys.writer.openssh.OpenSSHKeyPairResourceWriter;
import org.apache.sshd.common.keyprovider.KeyPairProvider;
import org.apache.sshd.server.SshServer;
import org.apache.sshd.server.shell.ProcessShellFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Logs in over HTTPS and SSH, and never shows the login. */
class GitLoginTest extends GitFixture {

    @Test
    void httpsTakesATokenAndChecksTheCertificate() throws Exception {
        commit("a", "Good.");
        SSLContext tls = selfSigned();
        SSLSocketFactory usual = HttpsURLConnection.getDefaultSSLSocketFactory();
        try (GitHttpServer secure = new GitHttpServer(dir.resolve("served"), tls)) {
            secure.login = "git:token";
            Registry registry = open(GitSource.builder(secure.uri()).password("token"));
            assertThat(errors(registry)).singleElement().asString().containsIgnoringCase("certification path");
            assertThat(secure.requests).hasValue(0);

            HttpsURLConnection.setDefaultSSLSocketFactory(tls.getSocketFactory());
            registry.reload();
            assertThat(names(registry.list())).containsExactly("a");
        } finally {
            HttpsURLConnection.setDefaultSSLSocketFactory(usual);
        }
    }

    private SSLContext selfSigned() throws Exception {
        Path file = dir.resolve("keys.p12");
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        output(new ProcessBuilder(
                        keytool,
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=test",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-storepass",
                        "changeit",
                        "-keystore",
                        file.toString())
                .redirectErrorStream(true));
        KeyStore store = KeyStore.getInstance(file.toFile(), "changeit".toCharArray());
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(store, "changeit".toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return tls;
    }

    @ParameterizedTest
    @CsvSource({"hunter2, hunter2:", "me:hunter2, me:hunter2", "me:hunter2%2F+@x, me:hunter2/+@x"})
    void aLoginInTheUriIsUsedAndNeverShown(String typed, String sent) throws Exception {
        commit("a", "Good.");
        server.login = sent;
        Registry registry = open(GitSource.builder(server.uri().replace("//", "//" + typed + "@"))
                .cacheDir(dir.resolve("cache")));
        assertThat(registry.require("a").location().toString()).doesNotContain("hunter2");

        server.fault = exchange -> {
            String line = "ERR refused " + sent;
            exchange.getResponseHeaders().add("Content-Type", "application/x-git-upload-pack-advertisement");
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody()
                    .write("001e# service=git-upload-pack\n0000%04x%s"
                            .formatted(line.length() + 4, line)
                            .getBytes(UTF_8));
        };
        registry.reload();
        assertThat(List.of(registry.problems(), source.status(), source).toString())
                .contains("refused")
                .doesNotContain("hunter2");

        server.login = "other:login";
        registry.reload();
        registry.close();
        assertThat(registry.problems().toString()).contains("not authorized").doesNotContain("hunter2");
        assertThat(cacheFiles().get(0)).binaryContent().asString(UTF_8).doesNotContain("hunter2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "https://me:hunter2/x@127.0.0.1/skills.git",
                "https://127.0.0.1/skills.git?token=hunter2",
                "https://me:hunter2%@127.0.0.1/skills.git",
                "https:/me:hunter2@127.0.0.1/skills.git",
                "me:hunter2@127.0.0.1:skills.git",
                "ftp://me:hunter2@127.0.0.1/skills.git",
                "file://me:hunter2@127.0.0.1/skills.git",
                "ext::hunter2",
                "hunter2"
            })
    void aBadUriIsRefusedWithoutRepeatingIt(String uri) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> GitSource.builder(uri))
                .withMessageNotContaining("hunter2")
                .withNoCause();
    }

    @Test
    void aMissingLoginNamesTheSetting() throws Exception {
        commit("a", "Good.");
        assertThat(errors(open(GitSource.builder(server.uri()))))
                .singleElement()
                .asString()
                .contains("set password");
    }

    @Test
    void aRedirectToAnotherServerDoesNotGetTheLogin() throws Exception {
        commit("a", "Good.");
        try (GitHttpServer other = new GitHttpServer(dir.resolve("served"), null)) {
            server.fault = exchange -> {
                exchange.getResponseHeaders().add("Location", other.uri() + "/info/refs?service=git-upload-pack");
                exchange.sendResponseHeaders(302, -1);
            };

            Registry registry = open(remote());

            assertThat(other.requests).hasPositiveValue();
            assertThat(other.bytesSent).hasValue(0);
            assertThat(errors(registry)).hasSize(1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"ssh-ed25519", "ecdsa-sha2-nistp256"})
    void sshTakesAKeyAndChecksTheHost(String type) throws Exception {
        String commit = commit("a", "Good.");
        KeyPair host = KeyUtils.generateKeyPair(type, 256);
        KeyPair user = KeyUtils.generateKeyPair(type, 256);
        KeyPair stranger = KeyUtils.generateKeyPair(type, 256);
        try (SshServer ssh = SshServer.setUpDefaultServer()) {
            ssh.setHost("127.0.0.1");
            ssh.setKeyPairProvider(KeyPairProvider.wrap(host));
            ssh.setPublickeyAuthenticator(
                    (name, key, session) -> name.equals("deploy") && KeyUtils.compareKeys(key, user.getPublic()));
            ssh.setCommandFactory((channel, command) -> {
                assertThat(command).isEqualTo("git-upload-pack '/skills.git'");
                String local = "git upload-pack '" + repo + "'";
                return new ProcessShellFactory(local, "git", "upload-pack", repo.toString()).createShell(channel);
            });
            ssh.start();
            String entry = "[127.0.0.1]:" + ssh.getPort() + " ";
            Path knownHosts = write(dir.resolve("known_hosts"), "");
            Path key = writeKey(user);
            Registry registry = open(GitSource.builder("ssh://deploy@127.0.0.1:" + ssh.getPort() + "/skills.git")
                    .privateKey(key)
                    .password("passphrase")
                    .knownHosts(knownHosts)
                    .pollInterval(Duration.ZERO));
            assertThat(errors(registry)).singleElement().asString().contains("Server key did not validate");
            assertThat(knownHosts).isEmptyFile();

            write(knownHosts, entry + PublicKeyEntry.toString(host.getPublic()) + "\n");
            registry.reload();
            assertThat(registry.problems()).isEmpty();
            assertThat(registry.require("a").version()).isEqualTo(commit);

            String next = commit("a", "Next.");
            registry.reload();
            assertThat(registry.require("a").version()).isEqualTo(next);

            writeKey(stranger);
            registry.reload();
            assertThat(source.status().get("failure")).contains("Cannot log in").doesNotContain("deploy");

            writeKey(user);
            ssh.setKeyPairProvider(KeyPairProvider.wrap(stranger));
            registry.reload();
            assertThat(source.status().get("failure")).contains("Server key did not validate");
        }
    }

    private Path writeKey(KeyPair pair) throws Exception {
        OpenSSHKeyEncryptionContext encryption = new OpenSSHKeyEncryptionContext();
        encryption.setPassword("passphrase");
        encryption.setCipherType("256");
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        OpenSSHKeyPairResourceWriter.INSTANCE.writePrivateKey(pair, "", encryption, out);
        return write(dir.resolve("key"), out.toByteArray());
    }

    @Test
    void theUsersGitConfigurationIsNotAppliedAndTheHomeFolderIsNotWritten() throws Exception {
        commit("a", "Good.");
        Path home = dir.resolve("home");
        // JGit would refuse to connect with this value.
        Path settings = write(home.resolve(".gitconfig"), "[http]\nfollowRedirects = nonsense\n");
        String uri = server.uri().replace("//", "//deploy:" + GitHttpServer.TOKEN.replace("/", "%2F") + "@");

        String printed = output(jvm(
                List.of("-Duser.home=" + home),
                System.getProperty("java.class.path"),
                GitSourceTest.Load.class,
                uri,
                dir.resolve("cache")));

        assertThat(printed).contains("Body of a.");
        assertThat(home.toFile().list()).containsExactly(settings.getFileName().toString());
    }
}
