package io.skillregistry.spring;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {

    @Test
    void theStarterUsesOnlyTheCoresApi() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.skillregistry.internal..")
                .check(new ClassFileImporter()
                        .withImportOption(new ImportOption.DoNotIncludeTests())
                        .importPackages("io.skillregistry.spring"));
    }
}
