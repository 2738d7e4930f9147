package io.skillregistry.spring.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Another JVM, which reports in lines of the form {@code kind>text} and takes orders on its standard input. */
final class Jvm {

    private final Process process;
    private final Queue<String> lines = new ConcurrentLinkedQueue<>();
    final PrintStream input;
    private final Thread reader;

    Jvm(Class<?> main, String name, String address) throws IOException {
        this(System.getProperty("java.class.path"), 128, main, name, address);
    }

    Jvm(String classpath, int heapMegabytes, Class<?> main, String name, String address) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx" + heapMegabytes + "m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Duser.home=" + System.getProperty("user.home"),
                main.getName(),
                name,
                address);
        builder.environment().put("CLASSPATH", classpath);
        process = builder.redirectErrorStream(true).start();
        input = new PrintStream(process.getOutputStream(), true, UTF_8);
        reader = new Thread(() -> process.inputReader(UTF_8).lines().forEach(lines::add));
        reader.start();
    }

    List<String> said(String kind) {
        return lines.stream()
                .filter(line -> line.startsWith(kind + ">"))
                .map(line -> line.substring(kind.length() + 1))
                .toList();
    }

    void saysMore(String kind, int count) {
        says(kind, said(kind).size() + count);
    }

    void says(String kind, int count) {
        await(kind)
                .atMost(Duration.ofMinutes(2))
                .failFast(() -> assertThat(process.isAlive())
                        .as("alive after %s", lines)
                        .isTrue())
                .until(() -> said(kind).size() >= count);
    }

    /** Through the handle, which leaves the pipe open: what it acknowledged last must still be read. */
    void kill() throws InterruptedException {
        process.toHandle().destroyForcibly();
        reader.join();
    }
}
