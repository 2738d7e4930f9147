package io.skillregistry.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.zaxxer.hikari.HikariDataSource;
import io.skillregistry.Registry;
import io.skillregistry.publish.RepositoryStore;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.SkillRepositoryBuilder;
import io.skillregistry.spring.jdbc.SkillsJdbcRepositoryAutoConfiguration;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import javax.sql.DataSource;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** Start-up on released versions, and one release, in PostgreSQL and in a folder. */
record Repositories(Options options, Trees trees, Report report) {

    private static final String URL = "SKILLS_TEST_POSTGRESQL_URL";
    private static final int PER_UPLOAD = 100;
    private static final int WARM_UP = 3;
    private static final AtomicInteger TRANSACTIONS = new AtomicInteger();

    void run() throws Exception {
        int many = options.size(10_000);
        report.section(
                "Published versions at " + Report.count(many) + " skills",
                "The skills were uploaded in zips of " + PER_UPLOAD
                        + ". A start reads the log and builds a registry, in a"
                        + " warm JVM with an open pool; PostgreSQL is on the same machine. A release switches one skill"
                        + " between two versions, and returns when the registry serves it. Cases take turns.");
        if (System.getenv(URL) == null) {
            report.text("Not measured: run `source .ci/databases.sh` first.");
            return;
        }
        Path tree = trees.of(many);
        Path folder = trees.kept(
                "repository-" + many, root -> fill(SkillRepository.builder().directory(root), tree, many));
        // This JVM has only the quick compiler, which lacks the processor's SHA-256 instructions.
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Repositories.class.getName(),
                        tree.toString(),
                        folder.toString(),
                        String.valueOf(many),
                        String.valueOf(7 * options.effort()))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        Map<String, List<Double>> samples = new LinkedHashMap<>();
        process.inputReader(UTF_8)
                .lines()
                .filter(line -> line.startsWith("sample\t"))
                .map(line -> line.split("\t", -1))
                .forEach(cells -> samples.computeIfAbsent(cells[1], name -> new ArrayList<>())
                        .add(Double.valueOf(cells[2])));
        Ours.check(process.waitFor() == 0, "The measuring JVM failed");
        Function<String, Figure> figure = name -> Figure.of(samples.getOrDefault(name, List.of()), true);
        report.targets();
        Figure start = figure.apply("database");
        report.atMostTimes("Start on PostgreSQL", start, "repository in a folder", figure.apply("folder"), 3);
        report.beside("Start on PostgreSQL", start, "the same skills as a plain root", figure.apply("root"));
        report.atMostTimes(
                "A release", figure.apply("release many"), PER_UPLOAD + " skills", figure.apply("release few"), 3);

        report.text(String.format(
                Locale.ROOT,
                "A start makes %.0f queries. A release makes %.0f transactions, and %.0f at %d skills.",
                figure.apply("database transactions").median(),
                figure.apply("release many transactions").median(),
                figure.apply("release few transactions").median(),
                PER_UPLOAD));
    }

    /** Takes the samples, and prints each on a line. */
    public static void main(String[] arguments) throws Exception {
        Path tree = Path.of(arguments[0]);
        int many = Integer.parseInt(arguments[2]);
        String schema = "b" + UUID.randomUUID().toString().replace("-", "");
        try (HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl(System.getenv(URL) + "&currentSchema=" + schema);
            new JdbcTemplate(pool).execute("CREATE SCHEMA " + schema);
            try (AnnotationConfigApplicationContext large = context(pool, "many");
                    AnnotationConfigApplicationContext small = context(pool, "few")) {
                fill(on(large), tree, many);
                fill(on(small), tree, PER_UPLOAD);
                new JdbcTemplate(pool).execute("ANALYZE skill_repository_log, skill_repository_file");
                int rounds = Integer.parseInt(arguments[3]);
                for (int round = -WARM_UP; round < rounds; round++) {
                    start(round, "database", many, () -> serve(on(large).build()));
                    start(
                            round,
                            "folder",
                            many,
                            () -> serve(SkillRepository.builder()
                                    .directory(Path.of(arguments[1]))
                                    .build()));
                    start(round, "root", many, () -> Ours.builder(tree).build());
                }
                releases(on(small).build(), on(large).build(), 4 * rounds);
            } finally {
                new JdbcTemplate(pool).execute("DROP SCHEMA " + schema + " CASCADE");
            }
        }
    }

    private static void start(int round, String name, int skills, Supplier<Registry> start) {
        System.gc();
        try (Registry registry = timed(round, name, start)) {
            Ours.check(registry.count() == skills, name + " did not load every skill");
        }
    }

    private static void releases(SkillRepository few, SkillRepository many, int rounds) throws IOException {
        try (Registry small = serve(few);
                Registry large = serve(many)) {
            for (String body : List.of("One", "Two")) {
                Path folder = Ours.newProject().resolve("switched");
                Trees.write(folder.resolve("SKILL.md"), "---\ndescription: Switched.\n---\n" + body);
                few.publish(folder);
                many.publish(folder);
            }
            for (int round = -4 * WARM_UP; round < rounds; round++) {
                int number = 1 + (round & 1);
                timed(round, "release few", () -> few.release("switched", number));

                timed(round, "release many", () -> many.release("switched", number));

                Ours.check(
                        Stream.of(small, large)
                                .allMatch(each ->
                                        each.require("switched").version().equals("" + number)),
                        "The release is not served");
            }
        }
    }

    private static <T> T timed(int round, String name, Supplier<T> work) {
        TRANSACTIONS.set(0);
        long start = System.nanoTime();
        T result = work.get();
        sample(round, name, System.nanoTime() - start);
        sample(round, name + " transactions", TRANSACTIONS.get());
        return result;
    }

    private static void sample(int round, String name, long value) {
        if (round >= 0) {
            System.out.println("sample\t" + name + "\t" + value);
        }
    }

    private static AnnotationConfigApplicationContext context(DataSource pool, String id) {
        AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
        context.getEnvironment()
                .getPropertySources()
                .addFirst(new MapPropertySource(
                        "benchmark",
                        Map.of(
                                "skills.repository.type", "jdbc",
                                "skills.store.jdbc.initialize-schema", "always",
                                "skills.store.jdbc.registry-id", id)));
        context.registerBean(DataSource.class, () -> new DelegatingDataSource(pool) {
            @Override
            public Connection getConnection() throws SQLException {
                TRANSACTIONS.incrementAndGet();
                return super.getConnection();
            }
        });
        context.register(SkillsJdbcRepositoryAutoConfiguration.class);
        context.refresh();
        return context;
    }

    private static SkillRepositoryBuilder on(AnnotationConfigApplicationContext context) {
        return SkillRepository.builder()
                .store(context.getBean(RepositoryStore.class))
                .pollInterval(Duration.ofDays(1));
    }

    private static Registry serve(SkillRepository repository) {
        return Registry.builder().inMemory().addSource(repository.source()).build();
    }

    private static void fill(SkillRepositoryBuilder builder, Path tree, int skills) throws IOException {
        SkillRepository repository = builder.review(false).build();
        List<Path> folders = Floors.list(tree);
        try (Registry registry = serve(repository)) {
            for (int from = 0; from < skills; from += PER_UPLOAD) {
                ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
                    zip.setLevel(0);
                    for (Path folder : folders.subList(from, from + PER_UPLOAD)) {
                        try (Stream<Path> all = Files.walk(folder)) {
                            for (Path file : all.filter(Files::isRegularFile).toList()) {
                                zip.putNextEntry(
                                        new ZipEntry(tree.relativize(file).toString()));
                                Files.copy(file, zip);
                            }
                        }
                    }
                }
                repository.publish(new ByteArrayInputStream(bytes.toByteArray()));
            }
            Ours.check(registry.count() == skills, "Not every skill was released");
        }
    }
}
