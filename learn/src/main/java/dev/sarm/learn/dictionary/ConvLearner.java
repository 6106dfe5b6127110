package dev.sarm.learn.dictionary;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.coding.MaskedSamples;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.support.Rows;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Boundary;
import dev.sarm.ops.CodingProblem;
import dev.sarm.ops.Extents;
import dev.sarm.ops.FilterBank;
import dev.sarm.ops.Reduction;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.BitSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Convolutional dictionary learning in mini-batches. A round codes a few random crops from zero, then moves the
 * filters down the gradient of the error. No codes are kept, so memory grows with neither the number of images nor, but
 * for reading one, their size. The default is 100 rounds.
 */
public final class ConvLearner extends DictionaryLearner {
    private static final int DEFAULT_ROUNDS = 100;
    private static final int DEFAULT_SIDE = 8;

    /** Along each axis a crop is at least so many filters long, and has at least the pixels for its kind. */
    private static final int CROP_SIDES = 4;

    private static final int IMAGE_CROP = 64;
    private static final int VOLUME_CROP = 16;

    /** The steps on one crop depend on each other, so the crops of a batch are what keeps many cores busy. */
    private static final int BATCH_PIXELS = 32_768;

    /** A crop of a recording is so many filters long, since its ends mislead them. */
    private static final int CROP_FILTERS = 16;

    private static final int LEAST_CROP_STEPS = 512;

    /** A batch of recordings has at least so many whole crops, and one for every two filters. */
    private static final int LEAST_CROPS = 8;

    /** The default λ is at least the norm of a typical patch, divided by this. */
    private static final double PATCH_NORMS = 8;

    /** The step has halved after this many rounds. */
    private static final double HALF_STEP_ROUNDS = 50;

    private static final double MOMENTUM = 0.7;

    /** A filter is dead when it goes unused for this many rounds. */
    private static final int PATIENCE = 10;

    /** A filter that slides needs so many rounds to refine its new end. */
    private static final int SETTLING_ROUNDS = 10;

    private final int axes;
    private final Extents window;
    private final OptionalDouble lambda;
    private final boolean signed;

    private ConvLearner(Builder builder) {
        super(builder);
        axes = builder.axes;
        Optional<Shape> sides = builder.sides.or(() -> start.atomShape()
                .filter(atom -> atom.rank() >= axes)
                .map(atom -> Extents.of(atom, axes).shape(axes)));
        require(
                axes == 2 || sides.isPresent(),
                "along %s, give the size of the filters, or filters to start from",
                axes == 1 ? "one axis" : "three axes");
        Shape size = sides.orElse(Shape.of(DEFAULT_SIDE));
        require(
                size.rank() == 1 || size.rank() == axes,
                "the filters' size %s must have one side, or one for each of the %s axes",
                size,
                axes);
        window = size.rank() == 1 ? along(_ -> size.extent(0)) : Extents.of(size, axes);
        lambda = builder.lambda;
        signed = builder.signed;
    }

    /** From a side for each axis along which the filters move. */
    private Extents along(IntUnaryOperator sides) {
        return Extents.of(Shape.of(IntStream.range(0, axes).map(sides).toArray()), axes);
    }

    public static Builder builder() {
        return new Builder();
    }

    @Override
    int defaultRounds(int signals, Shape signal) {
        return DEFAULT_ROUNDS;
    }

    @Override
    String describe() {
        String filters = axes == 1
                ? "conv along one axis, length " + window.height()
                : axes == 2 && window.height() == window.width()
                        ? "conv, side " + window.height()
                        : "conv, sides " + window.shape(axes);
        return filters + ", lambda "
                + (lambda.isPresent() ? lambda.getAsDouble() : "from the data")
                + (signed ? ", signed" : ", non-negative");
    }

    @Override
    Samples cut(Samples signals) {
        if (axes > 1) {
            return signals;
        }
        MaskedSamples.requireNone(signals);
        Shape shape = signals.shape();
        require(signals.count() > 0, "there are no signals to learn from");
        require(
                shape.rank() == 1 || shape.rank() == 2,
                "recordings are (time) or (time, channels), but each sample is %s",
                shape);
        require(
                shape.extent(0) >= window.height(),
                "a recording of %s steps is shorter than the filters of %s",
                shape.extent(0),
                window.height());
        return Stretches.of(signals, largestCrop().height());
    }

    private Extents largestCrop() {
        int least = axes == 1 ? LEAST_CROP_STEPS : axes == 2 ? IMAGE_CROP : VOLUME_CROP;
        long filters = axes == 1 ? CROP_FILTERS : CROP_SIDES;
        return along(axis -> Math.clamp(filters * window.shape(axes).extent(axis), least, Integer.MAX_VALUE));
    }

    /** That of all the filters. */
    private Shape filterShape(Shape image) {
        require(
                image.rank() == axes || image.rank() == axes + 1,
                "convolutional learning needs %s, with or without channels, but each sample is %s",
                axes == 3 ? "volumes of (depth, height, width)" : "images of (height, width)",
                image);
        Shape shape = (image.rank() == axes ? window.shape(axes) : window.shape(axes, image.extent(axes))).times(atoms);
        if (axes > 1) {
            FilterBank.of(Tensor.build(DType.FLOAT32, shape, _ -> {}), image, axes, Boundary.PADDED);
        }
        return shape;
    }

    @Override
    Fit open(Features images, Shape image, Optional<Checkpoint> from) {
        require(images.shape().equals(image), "convolutional learning cannot leave out missing values");
        return new Descent(images, from);
    }

    private final class Descent implements Fit {
        private final Workspace workspace;
        private final Crops crops;
        private final Extents crop;
        private final Shape shape;
        private final Matrix filters;
        private final Matrix velocity;
        private final Matrix batch;
        private final CodedCrops coded;

        /** For each filter: the fading mean of its codes' energy in a batch, and the rounds since it was last used. */
        private final double[] energies;

        private final double[] idle;

        /** The root mean square of the data, by which batches are divided. 0 until a batch is not blank. */
        private double unit;

        Descent(Features images, Optional<Checkpoint> from) {
            workspace = images.workspace();
            shape = filterShape(images.shape());
            crops = new Crops(images, axes);
            crop = crops.atMost(largestCrop());
            Shape atom = shape.rowShape();
            filters = from.map(
                            checkpoint -> workspace.upload(checkpoint.weights().get(Checkpoint.ATOMS, shape.extents())))
                    .orElseGet(() -> start.atoms(
                            workspace,
                            atoms,
                            atom,
                            constraint,
                            rows -> crops.draw(window, rows, random(-2)),
                            random(-1)));
            velocity = workspace.zeros(atoms, atom.size());
            energies = new double[atoms];
            idle = new double[atoms];
            from.map(Checkpoint::weights).ifPresent(stored -> {
                workspace.upload(stored.get("velocity", atoms, atom.size()), velocity);
                System.arraycopy(stored.get("energies", atoms).toDoubleArray(), 0, energies, 0, atoms);
                System.arraycopy(stored.get("idle", atoms).toDoubleArray(), 0, idle, 0, atoms);
                unit = stored.number("unit");
            });
            long pixels = axes == 1
                    ? (long) Math.max(LEAST_CROPS, atoms / 2) * largestCrop().height()
                    : BATCH_PIXELS;
            Shape values = crop.shape(Math.max(2, axes), crops.channels());
            batch = workspace.zeros((int) Math.ceilDiv(pixels, crop.size()), values.size());
            coded = axes == 1
                    ? new CodedRecordings(batch, values, shape, signed)
                    : new CodedImages(workspace, batch, values, shape, axes, signed);
        }

        @Override
        public void advance(int round, int remaining, Random random) {
            crops.draw(crop, batch, random);
            unit = unit > 0
                    ? unit
                    : Rows.norms(workspace, batch.reshape(1, batch.rows() * batch.columns()))[0]
                            / Math.sqrt((double) batch.rows() * batch.columns());
            if (unit == 0) {
                return;
            }
            workspace.addScaled(1 / unit, batch, 0, batch);
            try (Workspace scope = workspace.scope()) {
                double byDefault = axes == 1 ? Math.max(1, Math.sqrt(filters.columns()) / PATCH_NORMS) : 1;
                Matrix descent = scope.zeros(atoms, filters.columns());
                coded.code(scope, filters, lambda.isPresent() ? lambda.getAsDouble() / unit : byDefault, descent);
                move(scope, descent, round);
                if (remaining >= SETTLING_ROUNDS) {
                    coded.slide(scope, filters).stream().forEach(filter -> {
                        Projection.apply(scope, constraint, filters.row(filter));
                        scope.fill(0, velocity.row(filter));
                    });
                }
            }
            reseed(random);
        }

        /**
         * Dividing by a filter's energy gives the step that would be exact if codes never overlapped. They do, so a line
         * search shortens it.
         */
        private void move(Workspace scope, Matrix descent, int round) {
            double[] used = coded.energies(scope);
            double[] steps = new double[atoms];
            for (int filter = 0; filter < atoms; filter++) {
                double energy = used[filter];
                energies[filter] = MOMENTUM * energies[filter] + (1 - MOMENTUM) * energy;
                idle[filter] = energy > 0 ? 0 : idle[filter] + 1;
                steps[filter] = energy > 0 ? 1 / Math.max(energy, energies[filter]) : 0;
            }
            // Only the part across a filter turns it; the rest would be undone by the normalisation.
            keepAcross(scope, descent);
            double[] lengths = Rows.norms(scope, descent);
            double slope = IntStream.range(0, atoms)
                    .mapToDouble(filter -> steps[filter] * lengths[filter] * lengths[filter])
                    .sum();
            Rows.scale(scope, descent, steps);
            double exact = slope > 0 ? slope / coded.curvature(scope, descent) : 0;
            scope.addScaled(Math.min(1, exact) / (1 + round / HALF_STEP_ROUNDS), descent, MOMENTUM, velocity);
            keepAcross(scope, velocity);
            scope.addScaled(1, velocity, 1, filters);
            Projection.apply(scope, constraint, filters);
        }

        private void keepAcross(Workspace scope, Matrix rows) {
            Matrix products = scope.zeros(atoms, rows.columns());
            Matrix along = scope.zeros(atoms, 1);
            scope.zip(Binary.MULTIPLY, rows, filters, products);
            scope.reduceRows(Reduction.SUM, products, along);
            scope.zip(Binary.MULTIPLY, filters, along, products);
            scope.addScaled(-1, products, 1, rows);
        }

        /** Dead filters start again from the patches that the batch fitted worst, among a few drawn at random. */
        private void reseed(Random random) {
            BitSet dead = new BitSet();
            IntStream.range(0, atoms).filter(filter -> idle[filter] >= PATIENCE).forEach(dead::set);
            if (dead.isEmpty()) {
                return;
            }
            try (Workspace scope = workspace.scope()) {
                Matrix patches = coded.residualPatches(scope, 32 * dead.cardinality(), random);
                Renewal.reseed(scope, dead, patches, filters, constraint, random);
            }
            dead.stream().forEach(filter -> {
                idle[filter] = 0;
                workspace.fill(0, velocity.row(filter));
            });
        }

        @Override
        public Map<String, Tensor> state() {
            return Map.of(
                    Checkpoint.ATOMS,
                    workspace.download(filters).reshape(shape.extents()),
                    "velocity",
                    workspace.download(velocity),
                    "energies",
                    Tensor.of(energies, atoms),
                    "idle",
                    Tensor.of(idle, atoms),
                    "unit",
                    Tensor.of(new double[] {unit}, 1));
        }
    }

    /** Settings for convolutional learning. The atoms are the filters. */
    public static final class Builder extends DictionaryLearner.Builder<Builder> {
        private int axes = 2;
        private Optional<Shape> sides = Optional.empty();
        private OptionalDouble lambda = OptionalDouble.empty();
        private boolean signed = true;

        private Builder() {}

        /**
         * 2 for images, which is the default, 3 for volumes of (depth, height, width, channels), or 1 for recordings of (time,
         * channels). The filters have the same axes.
         */
        public Builder axes(int count) {
            require(count >= 1 && count <= 3, "the filters move along 1, 2 or 3 axes, not %s", count);
            axes = count;
            return this;
        }

        /** The side of each filter along every axis. The default is the size of the starting filters, or 8 for images. */
        public Builder size(int pixels) {
            return size(new int[] {pixels});
        }

        /** A side for each axis, in the order of the data. */
        public Builder size(int... pixels) {
            for (int side : pixels) {
                require(side >= 1, "the filters' side must be at least 1, not %s", side);
            }
            sides = Optional.of(Shape.of(pixels));
            return this;
        }

        /** The penalty on the codes. The default is the root mean square of the values. Along one axis, that is multiplied by √(n / 64) for filters of n > 64 values. */
        public Builder lambda(double penalty) {
            CodingProblem.requireNonNegative("lambda", penalty);
            lambda = OptionalDouble.of(penalty);
            return this;
        }

        /** Learns for non-negative codes. By default they are signed. */
        public Builder nonNegative() {
            signed = false;
            return this;
        }

        @Override
        Builder self() {
            return this;
        }

        @Override
        public ConvLearner build() {
            return new ConvLearner(this);
        }
    }
}
