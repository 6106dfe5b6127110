package dev.sarm.backend;

import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** The output of a function on a block of samples, with the way back. Both live as long as the scope that they were made in. */
public record Traced(Matrix output, Backward backward) {
    /** One step of back-propagation. */
    @FunctionalInterface
    public interface Backward {
        /**
         * Adds to the gradients of the function's parameters, and gives a way to get that of its input.
         *
         * @param gradient of the output, which may be overwritten
         */
        Supplier<Matrix> from(Matrix gradient, List<Matrix> parameterGradients);
    }

    /** For a function with no parameters. */
    public static Traced of(Matrix output, UnaryOperator<Matrix> inputGradient) {
        return new Traced(output, (gradient, none) -> () -> inputGradient.apply(gradient));
    }
}
