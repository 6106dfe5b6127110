package dev.sarm.learn.flow;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Traced;
import dev.sarm.backend.Workspace;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.Map;

/** A resident function of each row that has a gradient. */
@FunctionalInterface
public interface Step {
    /** Leaves the input as it is. */
    Traced apply(Workspace scope, Matrix input);

    /** None, or the weights with one row for each output, and then the row of their offsets. */
    default List<Matrix> parameters() {
        return List.of();
    }

    /** The parameters as they are now, under their names in a model. */
    default Map<String, Tensor> arrays() {
        return Map.of();
    }
}
