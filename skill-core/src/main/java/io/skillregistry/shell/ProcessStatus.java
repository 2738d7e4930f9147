package io.skillregistry.shell;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What Linux says of a process in {@code /proc}. A process that has ended has no values. */
record ProcessStatus(String lines) {

    static ProcessStatus of(ProcessHandle process) {
        try {
            return new ProcessStatus(Files.readString(Path.of("/proc/" + process.pid() + "/status"), ISO_8859_1));
        } catch (IOException e) {
            return new ProcessStatus("");
        }
    }

    /** Returns the first word of a value, or {@code ""}. */
    String text(String key) {
        Matcher value = Pattern.compile("\n" + key + ":\\s+(\\w+)").matcher(lines);
        return value.find() ? value.group(1) : "";
    }

    long number(String key) {
        String value = text(key);
        return value.matches("\\d+") ? Long.parseLong(value) : 0;
    }
}
