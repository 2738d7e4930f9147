package io.skillregistry.spring.jdbc;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** A real DataSource whose connections a test can refuse, or whose commits it can step into. */
final class Faulty extends DelegatingDataSource {

    interface Step {
        void run() throws Exception;
    }

    final AtomicInteger asked = new AtomicInteger();
    final AtomicInteger returned = new AtomicInteger();
    volatile boolean down;
    volatile Step beforeCommit = () -> {};
    volatile Step afterCommit = () -> {};

    Faulty(DataSource real) {
        super(real);
    }

    @Override
    public Connection getConnection() throws SQLException {
        asked.incrementAndGet();
        if (down) {
            throw new SQLException("Refused: jdbc:db://host/app?password=hunter2", "08001");
        }
        Connection real = super.getConnection();
        return (Connection) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("commit")) {
                        beforeCommit.run();
                        real.commit();
                        afterCommit.run();
                        return null;
                    }
                    try {
                        return method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    } finally {
                        if (method.getName().equals("close")) {
                            returned.incrementAndGet();
                        }
                    }
                });
    }
}
