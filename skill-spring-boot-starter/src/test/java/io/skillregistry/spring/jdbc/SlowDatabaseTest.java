package io.skillregistry.spring.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DelegatingDataSource;

class SlowDatabaseTest {

    @Test
    void aLargeFileGetsAsLongToBeReadAsToBeWritten() throws Exception {
        try (Cluster cluster = new Cluster(Server.POSTGRESQL.newDatabase())) {
            List<Integer> allowedMillis = new CopyOnWriteArrayList<>();
            DataSource watched = new DelegatingDataSource(cluster.pool()) {
                @Override
                public Connection getConnection() throws SQLException {
                    Connection real = super.getConnection();
                    return (Connection) Proxy.newProxyInstance(
                            getClass().getClassLoader(),
                            new Class<?>[] {Connection.class},
                            (proxy, method, arguments) -> {
                                if (method.getName().equals("prepareStatement")
                                        && arguments[0].toString().matches("INSERT.*|SELECT file_hash, content.*")) {
                                    allowedMillis.add(real.getNetworkTimeout());
                                }
                                return method.invoke(real, arguments);
                            });
                }
            };
            try (Database database = new Database(watched, Duration.ofSeconds(5), Schema.REPOSITORY)) {
                Schema.require(database, () -> true);
                JdbcRepositoryStore store = new JdbcRepositoryStore(database, "default");
                byte[] file = "0123456".repeat(400_000).getBytes(UTF_8);
                store.writeFiles(Map.of("large", file));
                assertThat(store.readFiles(List.of("large")).get("large")).isEqualTo(file);
            }
            assertThat(allowedMillis).as("three parts each way").hasSize(6).allMatch(millis -> millis > 60_000);
        }
    }
}
