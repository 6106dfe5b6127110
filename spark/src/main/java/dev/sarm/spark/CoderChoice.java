package dev.sarm.spark;

import dev.sarm.learn.coding.Lasso;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.coding.SparseCoder;
import java.io.Serializable;

/** The coder that some parameters name, in a form that Spark can send. */
record CoderChoice(int sparsity, double lambda) implements Serializable {
    static CoderChoice of(CodingParams params) {
        return new CoderChoice(
                (Integer) params.getOrDefault(params.sparsity()), (Double) params.getOrDefault(params.lambda()));
    }

    SparseCoder coder() {
        return lambda > 0
                ? Lasso.withLambda(lambda)
                : Omp.withSparsity(sparsity).orderRecursive();
    }
}
