package dev.sarm.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.sarm.spi.Device;
import dev.sarm.spi.View;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ArchitectureTest {
    private static final JavaClasses CODE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.sarm");
    private static final List<String> API =
            List.of("dev.sarm.tensor", "dev.sarm.ops", "dev.sarm.spi", "dev.sarm.backend");

    @ParameterizedTest
    @CsvSource({
        "dev.sarm.tensor dev.sarm.ops dev.sarm.spi dev.sarm.backend, java..",
        "dev.sarm.cpu, java..",
        "dev.sarm.jvm, dev.sarm.cpu jdk.incubator.vector com.sun.management org.ejml.. org.jtransforms..",
        "dev.sarm.jni, dev.sarm.cpu org.bytedeco..",
        "dev.sarm.cuda, org.bytedeco..",
        "dev.sarm.learn.., tools.jackson..",
        "dev.sarm.io.., dev.sarm.learn.. de.siegmar.fastcsv.. ch.randelshofer.. javax.imageio.. javax.sound.sampled com.twelvemonkeys.. us.hebi.matlab.. ai.onnx.proto com.google.protobuf",
        "dev.sarm.cli, dev.sarm.learn.. dev.sarm.io.. picocli"
    })
    void aModuleUsesOnlyTheApiAndWhatItNames(String packages, String allowed) {
        String[] all = Stream.concat(
                        API.stream(), Arrays.stream((packages + " " + allowed + " java.. org.jspecify..").split(" ")))
                .toArray(String[]::new);
        classes()
                .that()
                .resideInAnyPackage(packages.split(" "))
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(all)
                .check(CODE);
    }

    /** A module's root package holds its entry points, which its other packages both serve and take as arguments. */
    @ParameterizedTest
    @ValueSource(strings = {"dev.sarm.io", "dev.sarm.learn"})
    void thePackagesBelowTheEntryPointsHaveNoCycle(String root) {
        slices().matching(root + ".(*)..").should().beFreeOfCycles().check(CODE);
    }

    @Test
    void algorithmsNeverBypassTheChecksOfTheWorkspace() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.sarm.learn..", "dev.sarm.io..", "dev.sarm.cli")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Device.class, View.class)
                .check(CODE);
    }
}
