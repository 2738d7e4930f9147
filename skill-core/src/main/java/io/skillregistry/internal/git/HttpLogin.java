package io.skillregistry.internal.git;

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

    @Override
    public HttpConnection create(URL url, @Nullable Proxy proxy) throws IOException {
        boolean isOwnServer = url.getHost().equalsIgnoreCase(server.getHost()) && url.getPort() == server.getPort();
        return new JDKHttpConnection(url, Objects.requireNonNullElse(proxy, Proxy.NO_PROXY)) {
            @Override
            public void setRequestProperty(String header, String value) {
                // JGit would send the login on to any server that it is redirected to.
                if (isOwnServer || !header.equalsIgnoreCase("Authorization")) {
                    super.setRequestProperty(header, value);
                }
            }

            @Override
            public InputStream getInputStream() throws IOException {
                return new LimitedStream(super.getInputStream(), Long.MAX_VALUE);
            }
        };
    }
}
