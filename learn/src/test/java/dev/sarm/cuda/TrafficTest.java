package dev.sarm.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarm.conformance.Backends;
import dev.sarm.learn.Options;
import dev.sarm.learn.Recipe;
import dev.sarm.learn.coding.ConvLasso;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.dictionary.ConvLearner;
import dev.sarm.learn.dictionary.KSvd;
import dev.sarm.learn.dictionary.MiniBatchLearner;
import dev.sarm.learn.dictionary.OnlineLearner;
import dev.sarm.learn.support.Sampling;
import java.util.Random;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;

/** A launch, a transfer or a wait costs microseconds however little it does, so a round has few, whatever its batch. */
class TrafficTest {
    private static final int ATOMS = 80;

    private final Options options = Options.on(Backends.get("cuda"));
    private final Random random = new Random(1);

    private record Calls(long launches, long transfers, long waits) {
        static Calls soFar() {
            Traffic traffic = CudaBackend.card().gpu.traffic;
            return new Calls(traffic.launches.sum(), traffic.transfers.sum(), traffic.waits.sum());
        }

        static Calls of(Runnable job) {
            Calls before = soFar();
            job.run();
            return soFar().minus(before);
        }

        /** What one more round adds to a fit. */
        static Calls ofRound(int round, IntConsumer fitWithRounds) {
            Calls shorter = of(() -> fitWithRounds.accept(round - 1));
            return of(() -> fitWithRounds.accept(round)).minus(shorter);
        }

        Calls minus(Calls other) {
            return new Calls(launches - other.launches, transfers - other.transfers, waits - other.waits);
        }

        void areAtMost(int mostLaunches, int mostTransfers, int mostWaits) {
            assertThat(launches).as("launches").isBetween(1L, (long) mostLaunches);
            assertThat(transfers).as("transfers").isLessThanOrEqualTo(mostTransfers);
            assertThat(waits).as("waits").isLessThanOrEqualTo(mostWaits);
        }
    }

    private Samples signals(int count) {
        return Samples.of(Sampling.uniform(count, 12, random));
    }

    private Samples images(int count) {
        return Samples.of(Sampling.uniform(count, 36, random).reshape(count, 6, 6));
    }

    @Test
    void aRoundOfKSvdLaunchesOnceForEachAtom() {
        Samples signals = signals(400);
        Calls.ofRound(
                        2,
                        rounds -> KSvd.builder()
                                .atoms(ATOMS)
                                .sparsity(2)
                                .rounds(rounds)
                                .options(options)
                                .build()
                                .fit(signals))
                .areAtMost(ATOMS + 60, 20, 20);
    }

    @Test
    void anOnlineRoundDoesNotLaunchForEachAtom() {
        Samples signals = signals(400);
        Calls.ofRound(
                        3,
                        rounds -> OnlineLearner.builder()
                                .atoms(ATOMS)
                                .sparsity(2)
                                .batchSize(200)
                                .rounds(rounds)
                                .options(options)
                                .build()
                                .fit(signals))
                .areAtMost(60, 10, 10);
    }

    @Test
    void aMiniBatchRoundDoesNotLaunchForEachAtom() {
        Samples signals = signals(400);
        Calls.ofRound(
                        2,
                        rounds -> MiniBatchLearner.builder()
                                .atoms(ATOMS)
                                .sparsity(2)
                                .rounds(rounds)
                                .options(options)
                                .build()
                                .fit(signals))
                .areAtMost(60, 20, 20);
    }

    @Test
    void aConvolutionalRoundCodesItsCropsTogether() {
        Samples images = Samples.of(Sampling.uniform(3, 64 * 64, random).reshape(3, 64, 64));
        Calls.ofRound(
                        2,
                        rounds -> ConvLearner.builder()
                                .atoms(2)
                                .size(2)
                                .rounds(rounds)
                                .options(options)
                                .build()
                                .fit(images))
                .areAtMost(300, 20, 20);
    }

    @Test
    void theConvolutionalLassoSolvesItsImagesTogether() {
        Dictionary filters = Dictionary.of(Sampling.uniform(3, 9, random).reshape(3, 3, 3));
        Samples images = images(40);
        Calls.ofRound(2, checks -> ConvLasso.withLambda(0.1).atMost(5 * checks).solve(filters, images, options))
                .areAtMost(200, 20, 20);
    }

    @Test
    void theStepsOfALinearHeadTransferNothing() {
        int count = 8192;
        Dataset data =
                new Dataset(signals(count), Labels.of(random.ints(count, 0, 3).toArray()));
        Calls.ofRound(
                        21,
                        passes -> Recipe.named("linear")
                                .with("head.passes=" + passes)
                                .fit(data, options))
                .areAtMost(400, 5, 5);
    }
}
