package io.skillregistry.git;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.eclipse.jgit.transport.URIish;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which addresses count as the same. Nothing here opens a connection. */
class AddressTest {

    @ParameterizedTest
    @CsvSource({
        "https://git.invalid:443/r, https://GIT.invalid/moved, true",
        "https://git.invalid/r, https://git.invalid:443/moved, true",
        "http://git.invalid:80/r, https://git.invalid/r, true",
        "https://git.invalid/r, https://git.invalid:80/r, false",
        "https://git.invalid:8443/r, https://git.invalid/r, false",
        "https://git.invalid/r, https://other.invalid/r, false"
    })
    void theLoginFollowsARedirectOnlyToItsOwnHostAndPort(String uri, String redirect, boolean follows)
            throws Exception {
        HttpLogin login = new HttpLogin(GitAddress.parse(uri), new URIish(uri));
        assertThat(login.isOwnServer(URI.create(redirect).toURL())).isEqualTo(follows);
    }

    @Test
    void twoSshUsersDoNotShareACache(@TempDir Path dir) throws Exception {
        cache(dir, "ada@git.invalid:skills.git").write(new CacheFile.Content(List.of(), Instant.EPOCH));
        assertThat(cache(dir, "ada@git.invalid:skills.git").exists()).isTrue();
        assertThat(cache(dir, "bob@git.invalid:skills.git").exists()).isFalse();
    }

    private static CacheFile cache(Path dir, String uri) {
        return new CacheFile(dir, new GitSettings(GitAddress.parse(uri)));
    }

    @Test
    void aPagesAddressLosesItsQuery() {
        assertThat(GitAddress.parse("https://git.example.com/kit/-/tree/main/skills?ref_type=heads#top"))
                .hasToString("https://git.example.com/kit/-/tree/main/skills");
    }
}
