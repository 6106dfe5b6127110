package dev.sarm.learn.data;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.tensor.Tensor;
import java.util.Map;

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

    /** The same data, with each sample's weight in a fit multiplied by a factor. A sample of weight 0 is left out. */
    public Dataset withWeights(double... factors) {
        return new Dataset(samples, labels.weighted(factors));
    }

    /** The same data, with the weights in each named class multiplied by its factor. Even none keeps a fit from balancing the classes. */
    public Dataset withClassWeights(Map<String, Double> factors) {
        return new Dataset(samples, labels.weightedByClass(factors));
    }

    /** The same data, weighted so that all classes count equally. */
    public Dataset balanced() {
        return new Dataset(samples, labels.balanced());
    }

    /** One sample for each entry of the tensor's first axis. */
    public static Dataset of(Tensor samples, Labels labels) {
        return new Dataset(Samples.of(samples), labels);
    }
}
