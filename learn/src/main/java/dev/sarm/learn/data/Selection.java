package dev.sarm.learn.data;

import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;

/** Some of the samples, in a given order. Messages name a sample by its place among all of them. */
final class Selection implements Samples {
    private final Samples all;
    private final int[] chosen;

    Selection(Samples all, int[] chosen) {
        this.all = all;
        this.chosen = chosen.clone();
        Arrays.stream(this.chosen).forEach(position -> Objects.checkIndex(position, all.count()));
    }

    @Override
    public int count() {
        return chosen.length;
    }

    @Override
    public Shape shape() {
        return all.shape();
    }

    @Override
    public Tensor read(int[] positions) {
        return all.read(translated(positions));
    }

    @Override
    public Tensor readFinite(int[] positions, DType dtype) {
        return all.readFinite(translated(positions), dtype);
    }

    @Override
    public Tensor readFinite(int[] positions) {
        return all.readFinite(translated(positions));
    }

    @Override
    public SparseMatrix readSparse(int[] positions) {
        return all.readSparse(translated(positions));
    }

    @Override
    public double density() {
        return all.density();
    }

    @Override
    public InputForm form() {
        return all.form();
    }

    @Override
    public Optional<String> name(int position) {
        return all.name(chosen[position]);
    }

    @Override
    public OptionalDouble aspectRatio(int position) {
        return all.aspectRatio(chosen[position]);
    }

    private int[] translated(int[] positions) {
        return Arrays.stream(positions).map(position -> chosen[position]).toArray();
    }
}
