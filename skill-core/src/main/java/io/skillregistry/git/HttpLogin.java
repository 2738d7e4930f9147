package io.skillregistry.git;

import io.skillregistry.internal.content.LimitedInput;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URL;
import java.util.Objects;
import org.eclipse.jgit.transport.TransportHttp;
import org.eclipse.jgit.transport.URIish;
import org.eclipse.jgit.transport.UsernamePasswordCredentialsProvider;
import org.eclipse.jgit.transport.http.HttpConnection;
import org.eclipse.jgit.transport.http.JDKHttpConnection;
import org.eclipse.jgit.transport.http.JDKHttpConnectionFactory;
import org.jspecify.annotations.Nullable;

/** Makes the HTTP connections of one transport. They give the login to its own server alone, and can be interrupted. */
final class HttpLogin extends JDKHttpConnectionFactory {

    private final GitAddress address;
    private final URIish server;

    HttpLogin(GitAddress address, URIish server) {
        this.address = address;
        this.server = server;
    }

    void prepare(TransportHttp transport) {
        transport.setHttpConnectionFactory(this);
        if (!address.user().isEmpty() || !address.password().isEmpty()) {
            transport.setCredentialsProvider(
                    new UsernamePasswordCredentialsProvider(address.httpUser(), address.password()));
        }
    }

    /** A scheme's usual port counts as none, whether or not it is written. So http may redirect to https. */
    boolean isOwnServer(URL url) {
        int usualPort = server.getScheme().equals("https") ? 443 : 80;
        return url.getHost().equalsIgnoreCase(server.getHost())
                && (url.getPort() == url.getDefaultPort() ? -1 : url.getPort())
                        == (server.getPort() == usualPort ? -1 : server.getPort());
    }

    /** Returns what to do when the server wanted a login or refused it, or {@code ""} for any other failure. */
    static String advice(String failure) {
        return failure.contains("CredentialsProvider") || failure.contains("not authorized")
                ? "; set password to a token that may read the repository, and username if the host needs one"
                : "";
    }

    @Override
    public HttpConnection create(URL url, @Nullable Proxy proxy) throws IOException {
        return new JDKHttpConnection(url, Objects.requireNonNullElse(proxy, Proxy.NO_PROXY)) {
            @Override
            public void setRequestProperty(String header, String value) {
                // JGit would send the login on to any server that it is redirected to.
                if (isOwnServer(url) || !header.equalsIgnoreCase("Authorization")) {
                    super.setRequestProperty(header, value);
                }
            }

            @Override
            public InputStream getInputStream() throws IOException {
                return new LimitedInput(super.getInputStream(), Long.MAX_VALUE, IOException::new);
            }
        };
    }
}
