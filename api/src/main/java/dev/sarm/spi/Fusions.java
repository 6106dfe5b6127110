package dev.sarm.spi;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** The fused kernels that a device offers. The device fills this in once, before it is used. */
public final class Fusions {
    private final Map<Class<?>, Function<Operation<?>, Optional<? extends Kernel>>> offers = new HashMap<>();

    /** Offers a kernel for every operation of a type. */
    public <K extends Kernel, O extends Operation<K>> Fusions offer(Class<O> type, Function<O, K> kernel) {
        return offer(type, operation -> true, kernel);
    }

    /** Offers a kernel for the operations of a type that it suits. The others are composed. */
    public <K extends Kernel, O extends Operation<K>> Fusions offer(
            Class<O> type, Predicate<O> suits, Function<O, K> kernel) {
        offers.put(
                type,
                operation -> Optional.of(type.cast(operation)).filter(suits).map(kernel));
        return this;
    }

    public boolean covers(Class<? extends Operation<?>> type) {
        return offers.containsKey(type);
    }

    /** A new kernel, which the caller must close, or nothing if none is offered. */
    @SuppressWarnings("unchecked") // An offer's kernel has the kind that its operation names.
    public <K extends Kernel> Optional<K> prepare(Operation<K> operation) {
        Function<Operation<?>, Optional<? extends Kernel>> offer = offers.get(operation.getClass());
        return offer == null ? Optional.empty() : (Optional<K>) offer.apply(operation);
    }
}
