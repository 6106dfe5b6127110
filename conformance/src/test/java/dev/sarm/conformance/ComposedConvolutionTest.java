package dev.sarm.conformance;

import dev.sarm.backend.Backend;
import dev.sarm.jvm.JavaBackend;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** A backend with no fused kernels gets them composed from its primitives. */
class ComposedConvolutionTest {
    @TestFactory
    Stream<DynamicTest> matchesTheDefinition() {
        Backend unfused = Intercepted.device(new JavaBackend(), "prepare", Optional::empty);
        return Stream.concat(ConvolutionCases.all().stream(), ConvolutionalCodingCases.all().stream())
                .map(test -> DynamicTest.dynamicTest(test.name(), () -> test.run(unfused)));
    }
}
