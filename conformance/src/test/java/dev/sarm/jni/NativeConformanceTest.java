package dev.sarm.jni;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarm.backend.Backend;
import dev.sarm.backend.Workspace;
import dev.sarm.conformance.BackendConformance;
import dev.sarm.conformance.Backends;
import java.util.Optional;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** Each instruction set of the C++ kernels, against the definitions and against the Java backend. */
class NativeConformanceTest {
    abstract static class OnInstructionSet extends BackendConformance {
        private final InstructionSet set;

        OnInstructionSet(InstructionSet set) {
            this.set = set;
        }

        @Override
        protected Backend backend() {
            Backends.get("native");
            Assumptions.assumeTrue(InstructionSet.supported().contains(set), "this processor lacks " + set);
            return Backend.of(new NativeBackend(set));
        }

        @Override
        protected Optional<Backend> peer() {
            return Optional.of(Backends.get("java"));
        }
    }

    @Nested
    class Portable extends OnInstructionSet {
        Portable() {
            super(InstructionSet.PORTABLE);
        }
    }

    @Nested
    class Avx2 extends OnInstructionSet {
        Avx2() {
            super(InstructionSet.AVX2);
        }
    }

    @Nested
    class Avx512 extends OnInstructionSet {
        Avx512() {
            super(InstructionSet.AVX512);
        }
    }

    @Test
    void isPreferredAndCountsItsMemory() {
        Backend backend = Backends.get("native");
        assertThat(Backend.preferred().name()).isEqualTo("native");
        try (Workspace workspace = backend.open()) {
            workspace.zeros(10, 100);
            assertThat(backend.offHeapBytes()).isEqualTo(4000);
        }
    }
}
