package dev.sarm.learn;

import dev.sarm.learn.coding.Dictionary;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Signals made of a few atoms of a known dictionary. */
record Planted(Tensor atoms, Tensor signals) {
    static Planted of(int count, int size, int dimension, int sparsity, double noise, long seed) {
        return of(count, size, dimension, sparsity, noise, seed, true);
    }

    /** Codes are positive, and so are about half the values of each atom. The others are 0. */
    static Planted nonNegative(int count, int size, int dimension, int sparsity, double noise, long seed) {
        return of(count, size, dimension, sparsity, noise, seed, false);
    }

    private static Planted of(
            int count, int size, int dimension, int sparsity, double noise, long seed, boolean signed) {
        Random random = new Random(seed);
        double[] atoms = DoubleStream.generate(random::nextGaussian)
                .map(value -> signed ? value : Math.max(0, value))
                .limit((long) size * dimension)
                .toArray();
        for (int start = 0; start < atoms.length; start += dimension) {
            double norm = Math.sqrt(Arrays.stream(atoms, start, start + dimension)
                    .map(value -> value * value)
                    .sum());
            IntStream.range(start, start + dimension).forEach(i -> atoms[i] /= norm);
        }
        double[] signals = DoubleStream.generate(() -> noise * random.nextGaussian())
                .limit((long) count * dimension)
                .toArray();
        for (int signal = 0; signal < count; signal++) {
            for (int atom : random.ints(0, size).distinct().limit(sparsity).toArray()) {
                double weight = signed ? random.nextGaussian() : Math.abs(random.nextGaussian());
                for (int j = 0; j < dimension; j++) {
                    signals[signal * dimension + j] += weight * atoms[atom * dimension + j];
                }
            }
        }
        return new Planted(Tensor.of(atoms, size, dimension), Tensor.of(signals, count, dimension));
    }

    static Tensor scaled(Tensor tensor, IntToDoubleFunction factorForRow) {
        double[] values = tensor.toDoubleArray();
        Arrays.setAll(
                values,
                i -> values[i]
                        * factorForRow.applyAsDouble(
                                i / tensor.shape().rowShape().size()));
        return Tensor.of(values, tensor.shape().extents());
    }

    /** The share of the planted atoms that some learned one matches to a cosine of 0.99. */
    double recovered(Dictionary learned) {
        return cosines(learned).map(cosine -> cosine > 0.99 ? 1 : 0).average().orElseThrow();
    }

    /** For each planted atom, its best match among the learned ones. */
    DoubleStream cosines(Dictionary learned) {
        return IntStream.range(0, atoms.shape().extent(0))
                .mapToDouble(planted -> IntStream.range(0, learned.size())
                        .mapToDouble(atom -> Math.abs(IntStream.range(0, learned.dimension())
                                .mapToDouble(j ->
                                        atoms.get(planted, j) * learned.atoms().get(atom, j))
                                .sum()))
                        .max()
                        .orElseThrow());
    }
}
