package io.skillregistry;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;

class ArchitectureTest {

    private static final JavaClasses MAIN = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.skillregistry");

    @Test
    void internalPackagesDependOneWay() {
        slices().matching("io.skillregistry.internal.(*)")
                .should()
                .beFreeOfCycles()
                .check(MAIN);
    }

    @Test
    void theStepsOfTheFlowNeverReachBackIntoTheRegistry() {
        noClasses()
                .that()
                .resideInAPackage("..internal..")
                .and()
                .resideOutsideOfPackages("..internal.registry..")
                .should()
                .dependOnClassesThat(JavaClass.Predicates.belongToAnyOf(
                        Registry.class, RegistryBuilder.class, SkillView.class, Skill.class))
                .check(MAIN);
    }

    private static final List<String> FEATURES = List.of("git", "publish", "shell", "check", "eval", "langchain4j");

    @Test
    void theTrunkNamesNoFeatureAndNoFeatureNamesAnother() {
        for (String feature : FEATURES) {
            // GitSource is a thin front for its engine, the agent offers the shell's commands, and an
            // evaluation takes a published version and grades the files that commands made.
            noClasses()
                    .that()
                    .resideOutsideOfPackages(
                            "io.skillregistry." + feature + "..",
                            feature.equals("shell") ? "io.skillregistry.agent" : "none",
                            List.of("shell", "publish").contains(feature) ? "io.skillregistry.eval" : "none")
                    .and()
                    .haveNameNotMatching(feature.equals("git") ? ".*\\.GitSource.*" : "none")
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage("io.skillregistry." + feature + "..")
                    .check(MAIN);
        }
    }

    @Test
    void threadsAreMadeInOnePlace() {
        noClasses()
                .that()
                .haveNameNotMatching(".*\\.Workers.*")
                .should()
                .callConstructorWhere(DescribedPredicate.describe(
                        "a thread or a pool",
                        call -> call.getTargetOwner().isAssignableTo(Thread.class)
                                || call.getTargetOwner().isAssignableTo(ExecutorService.class)))
                .orShould()
                .callMethodWhere(DescribedPredicate.describe(
                        "a new pool",
                        call -> call.getTargetOwner().isEquivalentTo(Executors.class)
                                && call.getName().startsWith("new")))
                .check(MAIN);
    }

    @Test
    void gitUsesOnlyJGitsPublicApi() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.eclipse.jgit..internal..")
                .check(MAIN);
    }

    @Test
    void eachLibraryStaysInItsOwnPackage() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..search")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.lucene..")
                .check(MAIN);
        noClasses()
                .that()
                .resideOutsideOfPackages("..parse", "..text")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.yaml..")
                .check(MAIN);
    }

    @Test
    void theApiStaysSmall() {
        assertThat(MAIN.stream()
                        .filter(type -> !type.getPackageName().matches(".*\\.(internal.*|git)")
                                && type.isTopLevelClass()
                                && type.getModifiers().contains(JavaModifier.PUBLIC)))
                .hasSizeBetween(1, 61);
    }
}
