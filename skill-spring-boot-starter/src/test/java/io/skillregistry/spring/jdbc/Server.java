package io.skillregistry.spring.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.util.UUID;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The databases under test. The real ones are those that .ci/databases.sh started. */
enum Server {
    H2,
    POSTGRESQL,
    MARIADB;

    /** Makes an empty database, with the defaults that compare text most loosely, and returns its URL. */
    String newDatabase() {
        String name = "t" + UUID.randomUUID().toString().replace("-", "");
        if (this == H2) {
            return "jdbc:h2:mem:" + name + ";DB_CLOSE_DELAY=-1;IGNORECASE=TRUE;USER=sa";
        }
        String url = variable("URL");
        JdbcTemplate admin = new JdbcTemplate(new DriverManagerDataSource(url));
        if (this == POSTGRESQL) {
            admin.execute("CREATE SCHEMA " + name);
            return url + "&currentSchema=" + name;
        }
        admin.execute("CREATE DATABASE " + name + " CHARACTER SET latin1");
        return url.replace("/mysql?", "/" + name + "?");
    }

    /** Runs {@code stop}, which is a crash, or {@code start}. */
    void control(String command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(variable("CONTROL"), command)
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }

    private String variable(String suffix) {
        String name = "SKILLS_TEST_" + name() + "_" + suffix;
        String value = System.getenv(name);
        String advice = name + " is not set: source .ci/databases.sh";
        if ("true".equals(System.getenv("CI"))) {
            assertThat(value).as(advice).isNotNull();
        }
        assumeTrue(value != null, advice);
        return value;
    }
}
