package dev.sarm.bench;

import dev.sarm.bench.Operation.Floor;
import dev.sarm.learn.Options;
import dev.sarm.learn.coding.Arm;
import dev.sarm.learn.coding.Coder;
import dev.sarm.learn.coding.ConvArm;
import dev.sarm.learn.coding.ConvCoder;
import dev.sarm.learn.coding.ConvLasso;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.Lasso;
import dev.sarm.learn.coding.MaskedSamples;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.dictionary.ConvLearner;
import dev.sarm.learn.dictionary.DictionaryLearner;
import dev.sarm.learn.dictionary.KSvd;
import dev.sarm.learn.dictionary.OnlineLearner;
import dev.sarm.learn.restore.Denoiser;
import dev.sarm.learn.restore.Inpainter;
import dev.sarm.ops.Boundary;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.function.IntFunction;

/** The coders, the learners and restoration. A learner runs a fixed number of rounds, and a picture's samples are its rows. */
record CoderOperations(Options options) {
    private static final Dictionary ATOMS = Synthetic.DICTIONARY;
    private static final Dictionary FILTERS = Synthetic.FILTERS;
    private static final double CORRELATION = Synthetic.ATOMS * Synthetic.DIMENSION;
    private static final double PURSUIT = CORRELATION + Synthetic.ATOMS * 7 * 8 / 2.0;
    private static final double CONVOLUTION = Synthetic.IMAGE.size() * 25.0 * FILTERS.size();
    private static final Omp ORMP = Omp.withSparsity(7).orderRecursive();

    List<Operation> coders() {
        return List.of(
                sparse("omp", Omp.withSparsity(7), PURSUIT),
                sparse("ormp", ORMP, PURSUIT),
                sparse("omp-residual", Omp.withResidual(0.2), CORRELATION),
                new Operation("omp-masked", 2000, Floor.arithmetic(7 * CORRELATION), count -> {
                    Samples signals =
                            MaskedSamples.of(Synthetic.signals(count), Synthetic.mask(count, Synthetic.DIMENSION));
                    return () -> Omp.withSparsity(7).encode(ATOMS, signals, options);
                }),
                sparse("lasso", Lasso.withLambda(0.1), PURSUIT),
                sparse("elastic-net", Lasso.withLambda(0.1).ridge(0.1).nonNegative(), PURSUIT),
                sparse("arm", Arm.withLambda(0.3).iterations(3), 7 * CORRELATION),
                sparse("arm-largest", Arm.keepingLargest(7).iterations(3), CORRELATION),
                new Operation("arm-zeros", 5000, Floor.UNKNOWN, count -> {
                    Samples signals = Samples.of(Synthetic.signals(count));
                    return () -> Arm.withLambda(1).withShareOfZeros(0.9, ATOMS, signals, options);
                }),
                new Operation("reconstruct", 5000, Floor.copying(Synthetic.DIMENSION * Float.BYTES), count -> {
                    SparseCodes codes = ORMP.encode(ATOMS, Samples.of(Synthetic.signals(count)), options);
                    return () -> ATOMS.reconstruct(codes, options);
                }),
                convolutional("conv-arm", ConvArm.withLambda(20).iterations(3), 100, 7),
                convolutional(
                        "conv-arm-circular",
                        ConvArm.withLambda(20).iterations(3).boundary(Boundary.CIRCULAR),
                        50,
                        7),
                convolutional("conv-lasso", ConvLasso.withLambda(50).atMost(20), 20, 40),
                new Operation("conv-reconstruct", 100, Floor.arithmetic(CONVOLUTION), count -> {
                    ConvArm arm = ConvArm.withLambda(20);
                    Tensor codes = arm.encodeDense(FILTERS, Samples.of(Synthetic.images(count)), options);
                    return () -> arm.reconstruct(FILTERS, codes, options);
                }));
    }

    List<Operation> learners() {
        OnlineLearner online = OnlineLearner.builder()
                .atoms(Synthetic.ATOMS)
                .sparsity(7)
                .options(options)
                .build();
        return List.of(
                learner(
                        "ksvd",
                        KSvd.builder().atoms(Synthetic.ATOMS).sparsity(7).rounds(3),
                        Synthetic::signals,
                        2000,
                        Floor.arithmetic(3 * PURSUIT)),
                learner(
                        "online",
                        OnlineLearner.builder()
                                .atoms(Synthetic.ATOMS)
                                .sparsity(7)
                                .rounds(10),
                        Synthetic::signals,
                        2000,
                        Floor.UNKNOWN),
                new Operation("partial-fit", 3000, Floor.arithmetic(PURSUIT), count -> {
                    Tensor signals = Synthetic.signals(count);
                    return () -> online.partialFit(signals);
                }),
                learner(
                        "conv-learn",
                        ConvLearner.builder().atoms(13).size(5).rounds(3),
                        Synthetic::images,
                        100,
                        Floor.UNKNOWN),
                new Operation("denoise", 100, Floor.UNKNOWN, rows -> {
                    Tensor picture = Synthetic.picture(rows);
                    return () -> Denoiser.estimatingSigma().denoise(picture, options);
                }),
                new Operation("inpaint", 100, Floor.UNKNOWN, rows -> {
                    Tensor picture = Synthetic.picture(rows);
                    Tensor missing = Synthetic.maskOf(picture);
                    return () -> Inpainter.inpaint(picture, missing, options);
                }));
    }

    private Operation sparse(String name, Coder coder, double multiplyAdds) {
        return new Operation(name, 5000, Floor.arithmetic(multiplyAdds), count -> {
            Samples signals = Samples.of(Synthetic.signals(count));
            return () -> coder.encode(ATOMS, signals, options);
        });
    }

    private Operation convolutional(String name, ConvCoder coder, int usual, int convolutions) {
        return new Operation(name, usual, Floor.arithmetic(convolutions * CONVOLUTION), count -> {
            Samples images = Samples.of(Synthetic.images(count));
            return () -> coder.encodeDense(FILTERS, images, options);
        });
    }

    private Operation learner(
            String name, DictionaryLearner.Builder<?> builder, IntFunction<Tensor> data, int usual, Floor floor) {
        DictionaryLearner learner = builder.options(options).build();
        return new Operation(name, usual, floor, count -> {
            Tensor signals = data.apply(count);
            return () -> learner.fit(signals);
        });
    }
}
