package dev.sarm.conformance;

import dev.sarm.backend.Backend;
import dev.sarm.spi.BackendProvider;
import dev.sarm.spi.Device;
import dev.sarm.tensor.DType;
import java.lang.reflect.Proxy;
import java.util.function.Function;
import java.util.function.Supplier;

/** Backends for tests, whose devices answer one call differently. */
public final class Intercepted {
    private Intercepted() {}

    /** The provider's backend, with the {@link Device} method of this name giving the supplied answer. */
    public static Backend device(BackendProvider provider, String method, Supplier<Object> answer) {
        return Backend.of(proxy(
                BackendProvider.class,
                provider,
                "open",
                arguments -> proxy(
                        Device.class,
                        provider.open((DType) arguments[0], (Integer) arguments[1]),
                        method,
                        _ -> answer.get())));
    }

    @SuppressWarnings("ReferenceEquality") // A proxy equals only itself.
    private static <T> T proxy(Class<T> type, T target, String name, Function<Object[], Object> replacement) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    if (method.getName().equals("equals")) {
                        return proxy == arguments[0];
                    }
                    return method.getName().equals(name)
                            ? replacement.apply(arguments)
                            : method.invoke(target, arguments);
                }));
    }
}
