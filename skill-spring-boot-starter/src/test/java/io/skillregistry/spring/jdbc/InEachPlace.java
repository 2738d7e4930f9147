package io.skillregistry.spring.jdbc;

import static io.skillregistry.spring.jdbc.Place.skill;

import io.skillregistry.publish.SkillRepository;
import io.skillregistry.spring.jdbc.Place.Service;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Gives each test one replica on an empty repository, in a folder and in each database. */
@ParameterizedClass
@EnumSource(Place.Kind.class)
abstract class InEachPlace {

    @Parameter
    Place.Kind kind;

    Place place;
    Service ada;
    SkillRepository repository;

    @BeforeEach
    void start(@TempDir Path dir) {
        place = new Place(kind.newAddress(dir));
        ada = place.start("ada");
        repository = ada.repository();
    }

    @AfterEach
    void close() throws Exception {
        if (place != null) {
            place.close();
        }
    }

    void release(String name, String body) {
        repository.release(name, repository.publish(skill(name, body)).get(0).number());
    }
}
