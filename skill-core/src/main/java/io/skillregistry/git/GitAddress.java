package io.skillregistry.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A remote's address, with the login kept apart from it so that no message can print the login.
 *
 * @param remote what is fetched from, without the login
 * @param location the same as a URI, which the locations of its skills start with
 */
public record GitAddress(String remote, URI location, String user, String password) {

    private static final String HOST = "(\\[[0-9a-fA-F:.]+]|[\\w.-]+)";
    private static final String PATH = "[^@?#\\s]*";
    private static final Pattern URL =
            Pattern.compile("(?i)(https?|ssh)://(?:([^/]*)@)?(" + HOST + "(?::\\d{1,5})?)(/" + PATH + ")?");
    private static final Pattern SCP = Pattern.compile("(?:([^/:]+)@)?" + HOST + ":(?!//|:)(" + PATH + ")");
    /** A user name this long is taken for a token, which some hosts accept in that place. */
    private static final int TOKEN_LENGTH = 16;

    /** Parses a URI. The error never repeats it, because it may hold a token. */
    public static GitAddress parse(String uri) {
        // A page's address keeps its path, from which a failed fetch works out what to write instead.
        String text = uri.strip().replaceFirst("^(https?://[^?#]+/(?:tree|blob|src)/[^?#]*)[?#][^@]*$", "$1");
        try {
            Matcher url = URL.matcher(text);
            if (url.matches()) {
                String scheme = url.group(1).toLowerCase(Locale.ROOT);
                String path = url.group(5) == null ? "" : url.group(5);
                String[] login = (url.group(2) == null ? "" : url.group(2)).split(":", 2);
                return new GitAddress(
                        scheme + "://" + url.group(3) + path,
                        location(scheme, url.group(3), decode(path)),
                        decode(login[0]),
                        login.length > 1 ? decode(login[1]) : "");
            }
            if (text.matches("file:/.+|/.+|[A-Za-z]:[/\\\\].+")) {
                Path folder = text.startsWith("file:") ? Path.of(URI.create(text.replace(" ", "%20"))) : Path.of(text);
                return new GitAddress(
                        folder.toString(),
                        location("file", "", folder.normalize().toUri().getPath()),
                        "",
                        "");
            }
            Matcher scp = SCP.matcher(text);
            if (scp.matches() && !text.matches("(?i)(file|https?|ssh):.*")) {
                return new GitAddress(
                        scp.group(2) + ":" + scp.group(3),
                        location("ssh", scp.group(2), "/" + scp.group(3).replaceFirst("^/+", "")),
                        scp.group(1) == null ? "" : scp.group(1),
                        "");
            }
        } catch (IllegalArgumentException ignored) {
            // Its message would repeat the URI.
        }
        throw new IllegalArgumentException("The git URI is not valid. Write it as https://host/repo.git,"
                + " ssh://git@host/repo.git, git@host:repo.git or file:/path/repo, with no query. Give a token as the"
                + " password, or percent-encode it in the URI.");
    }

    private static URI location(String scheme, String host, String path) {
        return URI.create("git+" + scheme + "://" + host + Text.uriPath(path.replaceFirst("(/?\\.git)?/*$", "")));
    }

    static String decode(String text) {
        return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    }

    public GitAddress withUser(String name) {
        return new GitAddress(remote, location, name, password);
    }

    public GitAddress withPassword(String secret) {
        return new GitAddress(remote, location, user, secret);
    }

    public boolean isSsh() {
        return location.getScheme().equals("git+ssh");
    }

    /** Returns what all the usual spellings of one repository's address have in common, over any protocol. */
    String repository() {
        if (isFile()) {
            try {
                return Path.of(remote).toRealPath().toString().replaceFirst("([/\\\\]?\\.git)+$", "");
            } catch (IOException e) {
                return location.getPath();
            }
        }
        String host = location.getAuthority()
                .replaceFirst("(?i)^(www|ssh|altssh)\\.", "")
                .replaceFirst("\\.?(:(22|80|443))?$", "");
        return (host + location.normalize().getPath()).toLowerCase(Locale.ROOT);
    }

    boolean isFile() {
        return location.getScheme().equals("git+file");
    }

    /** Returns the user for HTTP. Hosts that take a token as the password accept any name but an empty one. */
    String httpUser() {
        return user.isEmpty() ? "git" : user;
    }

    /** Takes the login out of a message from JGit or from the server, which may repeat what it was sent. */
    String redact(String message) {
        String header = Base64.getEncoder().encodeToString((httpUser() + ":" + password).getBytes(UTF_8));
        boolean userIsToken = !isSsh() && (password.isEmpty() || user.length() >= TOKEN_LENGTH);
        String text = message;
        for (String secret : List.of(header, password, userIsToken ? user : "")) {
            text = secret.isEmpty() ? text : text.replace(secret, "***");
        }
        return user.isEmpty() ? text : text.replace(user + "@", "");
    }

    @Override
    public String toString() {
        return remote;
    }
}
