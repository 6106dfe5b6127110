package dev.sarm.learn.dictionary;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.admm.ConvAdmm;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.support.Rows;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Boundary;
import dev.sarm.ops.CodingProblem;
import dev.sarm.ops.FilterBank;
import dev.sarm.ops.Patches;
import dev.sarm.ops.Reduction;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Convolutional dictionary learning in mini-batches. A round codes a few random crops by ADMM from zero, then moves the
 * filters down the gradient of the error. No codes are kept, so memory grows with neither the number of images nor, but
 * for reading one, their size. The default is 100 rounds.
 */
public final class ConvLearner extends DictionaryLearner {
    private static final int DEFAULT_ROUNDS = 100;
    private static final int CROP = 64;

    /** The steps on one crop depend on each other, so the crops of a batch are what keeps many cores busy. */
    private static final int BATCH_PIXELS = 32_768;

    /** Rough codes point the filters the right way. With unit filters, one ρ suits data of any scale. */
    private static final int ADMM_STEPS = 16;

    private static final double RHO = 3;

    /** The step has halved after this many rounds. */
    private static final double HALF_STEP_ROUNDS = 50;

    private static final double MOMENTUM = 0.7;

    /** A filter is dead when it goes unused for this many rounds. */
    private static final int PATIENCE = 10;

    private final int side;
    private final OptionalDouble lambda;
    private final boolean signed;

    private ConvLearner(Builder builder) {
        super(builder);
        side = builder.side.orElseGet(() -> start.atomShape()
                .filter(atom -> atom.rank() > 1)
                .map(atom -> atom.extent(0))
                .orElse(8));
        lambda = builder.lambda;
        signed = builder.signed;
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
        return "conv, side " + side + ", lambda " + (lambda.isPresent() ? lambda.getAsDouble() : "from the data")
                + (signed ? ", signed" : ", non-negative");
    }

    @Override
    Fit open(Features images, Shape image, Optional<Checkpoint> from) {
        require(images.shape().equals(image), "convolutional learning cannot leave out missing values");
        return new Descent(images, from);
    }

    private final class Descent implements Fit {
        private final Workspace workspace;
        private final Crops crops;
        private final Shape shape;
        private final Matrix filters;
        private final Matrix velocity;
        private final Matrix batch;
        private final Matrix codes;
        private final Matrix residuals;

        /** For each filter: the fading mean of its codes' energy in a batch, and the rounds since it was last used. */
        private final double[] energies;

        private final double[] idle;

        /** The root mean square of the data, by which batches are divided. 0 until a batch is not blank. */
        private double unit;

        Descent(Features images, Optional<Checkpoint> from) {
            workspace = images.workspace();
            Shape image = images.shape();
            require(
                    image.rank() == 2 || image.rank() == 3,
                    "convolutional learning needs images, (height, width) or (height, width, channels), but each sample is %s",
                    image);
            shape = image.rank() == 2 ? Shape.of(atoms, side, side) : Shape.of(atoms, side, side, image.extent(2));
            FilterBank.of(Tensor.build(DType.FLOAT32, shape, zeros -> {}), image, Boundary.PADDED);
            crops = new Crops(images, Math.max(CROP, 4 * side));
            Shape atom = shape.rowShape();
            filters = from.map(
                            checkpoint -> workspace.upload(checkpoint.weights().get(Checkpoint.ATOMS, shape.extents())))
                    .orElseGet(() -> start.atoms(
                            workspace,
                            atoms,
                            atom,
                            constraint,
                            rows -> new Crops(images, side).draw(rows, random(-2)),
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
            FilterBank bank = bank(filters);
            batch = workspace.zeros(
                    Math.ceilDiv(BATCH_PIXELS, bank.height() * bank.width()),
                    crops.shape().size());
            codes = workspace.zeros(batch.rows(), bank.codes().size());
            residuals = workspace.zeros(batch.rows(), bank.canvas().size());
        }

        private FilterBank bank(Matrix rows) {
            return FilterBank.of(workspace.download(rows).reshape(shape.extents()), crops.shape(), Boundary.PADDED);
        }

        @Override
        public void advance(int round, int remaining, Random random) {
            crops.draw(batch, random);
            unit = unit > 0
                    ? unit
                    : Rows.norms(workspace, batch.reshape(1, batch.rows() * batch.columns()))[0]
                            / Math.sqrt((double) batch.rows() * batch.columns());
            if (unit == 0) {
                return;
            }
            workspace.addScaled(1 / unit, batch, 0, batch);
            try (Workspace scope = workspace.scope()) {
                FilterBank bank = bank(filters);
                ConvAdmm admm = new ConvAdmm(scope, bank, signed);
                scope.forEachBlock(
                        batch.rows(),
                        admm.blockRows(),
                        (first, rows) -> admm.start(batch.rows(first, rows), codes.rows(first, rows), state -> {
                            state.advance(lambda.orElse(unit) / unit, RHO, ADMM_STEPS);
                            scope.copy(state.residuals(), residuals.rows(first, rows));
                        }));
                Matrix descent = scope.zeros(atoms, filters.columns());
                scope.convolutional().filterGradient(bank, codes, residuals, descent);
                move(scope, descent, round);
            }
            reseed(random);
        }

        /**
         * Dividing by a filter's energy gives the step that would be exact if codes never overlapped. They do, so a line
         * search shortens it.
         */
        private void move(Workspace scope, Matrix descent, int round) {
            Matrix norms = scope.zeros(1, atoms);
            scope.reduceColumns(Reduction.NORM, codes.reshape(codes.rows() * codes.columns() / atoms, atoms), norms);
            double[] used = scope.download(norms).toDoubleArray();
            double[] steps = new double[atoms];
            for (int filter = 0; filter < atoms; filter++) {
                double energy = used[filter] * used[filter];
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
            double exact = slope > 0 ? slope / curvature(scope, descent) : 0;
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

        /** ‖F Z‖² with a direction in place of the filters. A step with no drive and no threshold only synthesises. */
        private double curvature(Workspace scope, Matrix direction) {
            Matrix synthesis = scope.zeros(codes.rows(), residuals.columns());
            scope.convolutional()
                    .prepareStep(bank(direction))
                    .apply(
                            scope.zeros(codes.rows(), residuals.columns()),
                            0,
                            true,
                            codes,
                            synthesis,
                            scope.zeros(codes.rows(), 2));
            return Arrays.stream(Rows.norms(scope, synthesis))
                    .map(norm -> norm * norm)
                    .sum();
        }

        /** Dead filters start again from the patches that the batch fitted worst, among a few drawn at random. */
        private void reseed(Random random) {
            BitSet dead = new BitSet();
            IntStream.range(0, atoms).filter(filter -> idle[filter] >= PATIENCE).forEach(dead::set);
            if (dead.isEmpty()) {
                return;
            }
            try (Workspace scope = workspace.scope()) {
                Shape canvas = bank(filters).canvas();
                int pixels = residuals.rows() * canvas.extent(0) * canvas.extent(1);
                int[] rows = Patches.pixels(
                        canvas,
                        side,
                        random.ints(32L * dead.cardinality(), 0, pixels).toArray());
                Matrix patches = scope.select(residuals.reshape(pixels, canvas.extent(2)), rows);
                Renewal.reseed(
                        scope,
                        dead,
                        patches.reshape(rows.length / (side * side), filters.columns()),
                        filters,
                        constraint,
                        random);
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
        private OptionalInt side = OptionalInt.empty();
        private OptionalDouble lambda = OptionalDouble.empty();
        private boolean signed = true;

        private Builder() {}

        /** The side of each filter. The default is that of the starting filters, or 8. */
        public Builder size(int pixels) {
            require(pixels >= 1, "the filters' side must be at least 1, not %s", pixels);
            side = OptionalInt.of(pixels);
            return this;
        }

        /** The penalty on the codes. The default is the root mean square of the pixels. */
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
