package io.skillregistry.internal.content;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.Map;

/** The digest of a set of files: the SHA-256 of what {@code sha256sum} prints for them, in the byte order of their paths. */
public final class ContentDigest {

    public static final String PREFIX = "sha256:";

    private ContentDigest() {}

    /** Returns {@code sha256:} and the digest, given each file's hex SHA-256 by its path. */
    public static String of(Map<String, String> hashes) {
        MessageDigest lines = newSha256();
        hashes.entrySet().stream()
                .sorted(Comparator.comparing(file -> file.getKey().getBytes(UTF_8), Arrays::compareUnsigned))
                .forEach(file -> lines.update((file.getValue() + "  " + file.getKey() + "\n").getBytes(UTF_8)));
        return PREFIX + HexFormat.of().formatHex(lines.digest());
    }

    /** Returns the hex SHA-256 of the bytes. */
    public static String sha256(byte[] bytes) {
        return HexFormat.of().formatHex(newSha256().digest(bytes));
    }

    /** Copies a stream to its end, and returns the hex SHA-256 of what it held. */
    public static String sha256(InputStream in, OutputStream copy) throws IOException {
        MessageDigest hash = newSha256();
        new DigestInputStream(in, hash).transferTo(copy);
        return HexFormat.of().formatHex(hash.digest());
    }

    public static MessageDigest newSha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256", e);
        }
    }
}
