package dev.sarm.learn.coding;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Options;
import dev.sarm.learn.Progress;
import dev.sarm.learn.admm.ConvAdmm;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Routine;
import dev.sarm.learn.support.Rows;
import dev.sarm.ops.Boundary;
import dev.sarm.ops.FilterBank;
import dev.sarm.tensor.Shape;
import java.util.Random;

/**
 * The k-iteration convolutional ARM: k + 1 steps of ADMM from zero. By default k is 0, ρ is 0.6, the codes
 * are non-negative and the borders are padded.
 */
public final class ConvArm extends ConvCoder {
    public static final double DEFAULT_RHO = 0.6;

    private static final int CALIBRATION_VALUES = 1 << 21;

    private final double rho;
    private final int iterations;

    private ConvArm(double lambda, boolean signed, Boundary boundary, double rho, int iterations, int axes) {
        super(lambda, signed, boundary, axes);
        require(axes == 2 || axes == 3, "the convolutional ARM moves along 2 or 3 axes, not %s", axes);
        this.rho = checkedRho(rho);
        this.iterations = Arm.checkedIterations(iterations);
    }

    public static ConvArm withLambda(double lambda) {
        return new ConvArm(lambda, false, Boundary.PADDED, DEFAULT_RHO, 0, 2);
    }

    public ConvArm iterations(int k) {
        return new ConvArm(lambda, signed, boundary, rho, k, axes);
    }

    public ConvArm rho(double value) {
        return new ConvArm(lambda, signed, boundary, value, iterations, axes);
    }

    public ConvArm signed() {
        return new ConvArm(lambda, true, boundary, rho, iterations, axes);
    }

    public ConvArm boundary(Boundary borders) {
        return new ConvArm(lambda, signed, borders, rho, iterations, axes);
    }

    /** 2 for images, which is the default, or 3 for volumes of (depth, height, width, channels). */
    public ConvArm axes(int count) {
        return new ConvArm(lambda, signed, boundary, rho, iterations, count);
    }

    public double lambda() {
        return lambda;
    }

    /** This ARM with the λ that makes a share of the codes of some images zero. */
    public ConvArm withShareOfZeros(double share, Dictionary filters, Samples images, Options options) {
        return ShareOfZeros.on(images, options, (input, random) -> withShareOfZeros(share, filters, input, random));
    }

    /**
     * As {@link #withShareOfZeros(double, Dictionary, Samples, Options)}, on the output of earlier layers.
     *
     * @hidden
     */
    public ConvArm withShareOfZeros(double share, Dictionary filters, Features images, Random random) {
        FilterBank bank = bank(filters, images.shape());
        try (Workspace scope = images.workspace().scope()) {
            Matrix sample = images.sample(
                    scope, Math.max(1, CALIBRATION_VALUES / bank.codes().size()), random);
            Matrix codes = scope.zeros(sample.rows(), bank.codes().size());
            ConvAdmm admm = new ConvAdmm(scope, bank, signed);
            // No correlation exceeds ‖x‖ ‖filter‖, and above them all every code tends to zero.
            double most = Rows.largestNorm(scope, sample) * Rows.largestNorm(scope, filters.upload(scope));
            double found = ShareOfZeros.find(share, most, trial -> {
                admm.run(sample, trial, rho, iterations + 1, codes);
                return Rows.density(scope, codes);
            });
            return new ConvArm(found, signed, boundary, rho, iterations, axes);
        }
    }

    /**
     * This ARM as a layer on images of one shape.
     *
     * @hidden
     */
    public Layer asLayer(Dictionary filters, Shape image) {
        FilterBank bank = bank(filters, image);
        return new Routine(bank.codes(), workspace -> {
            ConvAdmm admm = new ConvAdmm(workspace, bank, signed);
            return (images, codes) -> admm.run(images, lambda, rho, iterations + 1, codes);
        });
    }

    @Override
    Encoder open(Workspace workspace, Dictionary filters, long expectedSignals, Progress progress) {
        return new DenseEncoder(workspace, filters, image -> asLayer(filters, image), progress);
    }
}
