package io.skillregistry.spring.jdbc;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Gives each test an empty database on each server. */
@ParameterizedClass
@EnumSource(Server.class)
abstract class OnEachDatabase {

    @Parameter
    Server server;

    Cluster cluster;

    @BeforeEach
    void createDatabase() {
        cluster = new Cluster(server.newDatabase());
    }

    @AfterEach
    void closeReplicas() throws Exception {
        if (cluster != null) {
            cluster.close();
        }
    }
}
