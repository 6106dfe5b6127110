package dev.sarm.learn.data;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.tensor.Tensor;

/** Samples with one label each. */
public record Dataset(Samples samples, Labels labels) {
    public Dataset {
        require(
                samples.count() == labels.count(),
                "there are %s samples but %s labels",
                samples.count(),
                labels.count());
        require(samples.count() > 0, "there are no samples");
    }

    /** A view of the samples at these positions, with the classes that they have. */
    public Dataset select(int[] positions) {
        return new Dataset(samples.select(positions), labels.at(positions).compacted());
    }

    /** One sample for each entry of the tensor's first axis. */
    public static Dataset of(Tensor samples, Labels labels) {
        return new Dataset(Samples.of(samples), labels);
    }
}
