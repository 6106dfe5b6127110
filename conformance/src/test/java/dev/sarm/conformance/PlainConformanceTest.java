package dev.sarm.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarm.backend.Backend;
import dev.sarm.spi.BackendProvider;
import dev.sarm.spi.Device;
import dev.sarm.spi.Memory;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A backend of primitives alone passes the suite, which so checks every composed reference. */
class PlainConformanceTest extends BackendConformance {
    @Override
    protected Backend backend() {
        return Backend.of(new PlainBackend());
    }

    @Test
    void writesOnlyTheMethodsThatItMustAndTheseAreAtMost28() {
        Map<Class<?>, Class<?>> written = Map.of(
                BackendProvider.class,
                PlainBackend.class,
                Device.class,
                PlainDevice.class,
                Memory.class,
                PlainDevice.Cells.class);
        List<Method> all = written.keySet().stream()
                .flatMap(type -> Arrays.stream(type.getMethods()))
                .toList();
        assertThat(all.stream().filter(method -> Modifier.isAbstract(method.getModifiers())))
                .hasSizeLessThanOrEqualTo(28);
        written.forEach((type, implementation) -> assertThat(
                        Arrays.stream(implementation.getMethods()).filter(Method::isDefault))
                .containsExactlyInAnyOrderElementsOf(Arrays.stream(type.getMethods())
                        .filter(Method::isDefault)
                        .toList()));
    }
}
