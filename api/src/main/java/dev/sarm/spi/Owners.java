package dev.sarm.spi;

import java.util.function.Consumer;
import java.util.function.Function;

/** Gives resources to those that will release them. */
public final class Owners {
    private Owners() {}

    /** Builds the owner of a resource. If the building fails, the resource is released. */
    public static <R, T> T handOver(R resource, Consumer<R> release, Function<R, T> owner) {
        try {
            return owner.apply(resource);
        } catch (RuntimeException | Error failure) {
            release.accept(resource);
            throw failure;
        }
    }
}
