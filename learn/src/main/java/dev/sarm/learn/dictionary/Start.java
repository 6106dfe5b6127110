package dev.sarm.learn.dictionary;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Sampling;
import dev.sarm.ops.AtomConstraint;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Where a learner's first atoms come from. They are scaled to unit norm, and any that is zero gets a random direction. For non-negative atoms, their negative values are dropped. */
public final class Start {
    private final Optional<Dictionary> given;
    private final boolean cosines;

    private Start(Optional<Dictionary> given, boolean cosines) {
        this.given = given;
        this.cosines = cosines;
    }

    /** Signals drawn at random. */
    public static Start fromData() {
        return new Start(Optional.empty(), false);
    }

    /** An overcomplete DCT, lowest frequencies first. It is two-dimensional for images and for flattened squares. */
    public static Start dct() {
        return new Start(Optional.empty(), true);
    }

    public static Start from(Dictionary dictionary) {
        return new Start(Optional.of(dictionary), false);
    }

    Optional<Shape> atomShape() {
        return given.map(dictionary -> dictionary.atoms().shape().rowShape());
    }

    OptionalInt size() {
        return given.isPresent() ? OptionalInt.of(given.get().size()) : OptionalInt.empty();
    }

    /**
     * The first atoms, as a new matrix.
     *
     * @param drawFromData writes examples from the data into as many rows as it can
     */
    Matrix atoms(
            Workspace workspace,
            int count,
            Shape atom,
            AtomConstraint constraint,
            Consumer<Matrix> drawFromData,
            Random random) {
        given.ifPresent(dictionary -> dictionary.requireFits(atom));
        Matrix atoms = given.isPresent() ? given.get().upload(workspace) : workspace.zeros(count, atom.size());
        if (cosines) {
            workspace.upload(cosines(count, atom), atoms);
        } else if (given.isEmpty()) {
            drawFromData.accept(atoms);
        }
        Projection.apply(workspace, constraint, atoms);
        double[] norms = Rows.norms(workspace, atoms);
        for (int index = 0; index < count; index++) {
            if (norms[index] == 0) {
                workspace.upload(Sampling.uniform(1, atom.size(), random), atoms.row(index));
                Projection.apply(workspace, constraint, atoms.row(index));
            }
        }
        return atoms;
    }

    /** The first atoms for signals that are coded whole. */
    Matrix atoms(Features signals, Shape signal, int count, AtomConstraint constraint, Random random) {
        int drawn = Math.min(count, signals.count());
        return atoms(
                signals.workspace(),
                count,
                signal,
                constraint,
                atoms -> {
                    try (Workspace scope = signals.workspace().scope()) {
                        Matrix rows = signals.select(scope, Sampling.distinct(signals.count(), drawn, random));
                        scope.copy(rows.columns(0, signal.size()), atoms.rows(0, drawn));
                    }
                },
                random);
    }

    /**
     * The atoms of {@link #dct} before scaling: products of one cosine along each of the axes height, width and channel.
     *
     * @hidden
     */
    public static Tensor cosines(int count, Shape atom) {
        int side = (int) Math.sqrt(atom.size());
        int height = atom.rank() > 1 ? atom.extent(0) : side * side == atom.size() ? side : 1;
        int width = atom.rank() > 1 ? atom.extent(1) : atom.size() / height;
        int channels = atom.size() / (height * width);
        // Each axis in the plane gets the same surplus of frequencies, and at least a complete set.
        double surplus = Math.max(1, Math.pow((double) count / atom.size(), height > 1 && width > 1 ? 0.5 : 1));
        int down = height > 1 ? (int) Math.ceil(height * surplus - 1e-9) : 1;
        int across = width > 1 || height == 1 ? (int) Math.ceil(width * surplus - 1e-9) : 1;
        List<Frequency> frequencies = IntStream.range(0, down * across * channels)
                .mapToObj(i -> new Frequency(
                        share(i / channels / across, down),
                        share(i / channels % across, across),
                        share(i % channels, channels)))
                .sorted(Comparator.comparingDouble(frequency -> frequency.down + frequency.across + frequency.channel))
                .toList();
        double[] values = new double[Shape.of(count, atom.size()).size()];
        Arrays.setAll(values, i -> {
            Frequency frequency = frequencies.get(i / atom.size() % frequencies.size());
            int at = i % atom.size();
            return cosine(frequency.down, at / channels / width)
                    * cosine(frequency.across, at / channels % width)
                    * cosine(frequency.channel, at % channels);
        });
        return Tensor.of(values, count, atom.size());
    }

    /** Half turns for each step along the three axes. */
    private record Frequency(double down, double across, double channel) {}

    private static double share(int part, int whole) {
        return (double) part / whole;
    }

    private static double cosine(double frequency, int position) {
        return StrictMath.cos(Math.PI * frequency * (position + 0.5));
    }
}
