package dev.sarm.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarm.backend.Backend;
import dev.sarm.jvm.JavaBackend;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** The build runs this with the Vector API and with the plain loops, and its profile {@code widths} with narrower vectors. */
class JavaConformanceTest extends BackendConformance {
    @Override
    protected Backend backend() {
        return Backends.get("java");
    }

    @Test
    void usesTheVectorApiOnlyWhenItsModuleIsOn() {
        boolean on = ModuleLayer.boot().findModule("jdk.incubator.vector").isPresent();
        assertThat(new JavaBackend().description().contains("--add-modules jdk.incubator.vector"))
                .isEqualTo(!on);
    }

    @Test
    @EnabledIfSystemProperty(named = "sarm.bits", matches = ".+")
    void vectorsAreAsWideAsTheBuildAsked() {
        assertThat(new JavaBackend().description()).isEqualTo("Vector API, %s bits", System.getProperty("sarm.bits"));
    }
}
