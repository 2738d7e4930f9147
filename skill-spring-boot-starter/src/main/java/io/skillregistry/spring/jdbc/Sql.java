package io.skillregistry.spring.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.init.ScriptUtils;

/** Runs statements in one transaction. It stands in for {@code JdbcClient}, which could not send MySQL's text as bytes. */
final class Sql {

    private final Connection connection;
    private final Dialect dialect;
    private final JdbcTemplate jdbc;

    Sql(Connection connection, Dialect dialect, int timeoutSeconds) {
        this.connection = connection;
        this.dialect = dialect;
        this.jdbc = new JdbcTemplate(new SingleConnectionDataSource(connection, true));
        jdbc.setQueryTimeout(timeoutSeconds);
    }

    <T> List<T> query(String statement, RowMapper<T> mapper, Object... values) {
        return jdbc.query(statement, mapper, bound(values));
    }

    boolean exists(String query, Object... values) {
        return !query(query, (row, n) -> n, values).isEmpty();
    }

    int update(String statement, Object... values) {
        return jdbc.update(statement, bound(values));
    }

    void batch(String statement, List<Object[]> rows) {
        jdbc.batchUpdate(statement, rows.stream().map(this::bound).toList());
    }

    DataSource dataSource() {
        return requireNonNull(jdbc.getDataSource());
    }

    Dialect dialect() {
        return dialect;
    }

    void createTables(Schema schema) {
        ScriptUtils.executeSqlScript(
                connection, new ClassPathResource(schema.script(dialect), Sql.class.getClassLoader()));
    }

    /** A collection stands for its elements. MySQL's text goes both ways as bytes, which no character set can change. */
    private Object[] bound(Object[] values) {
        return Arrays.stream(values)
                .flatMap(value -> value instanceof Collection<?> many ? many.stream() : Stream.of(value))
                .map(value -> dialect == Dialect.MYSQL && value instanceof String text ? text.getBytes(UTF_8) : value)
                .toArray();
    }

    String text(ResultSet row, String column) throws SQLException {
        return dialect == Dialect.MYSQL ? new String(row.getBytes(column), UTF_8) : row.getString(column);
    }
}
