package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.confidence.HeldOut;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Map;

/**
 * Some of a part's samples, which join a descent only halfway. Their scores as they join are those of a head that has
 * nearly converged without them, and cost no further product. The second half of the descent then learns from them too.
 */
final class Latecomers {
    private final Workspace workspace;
    private final FeatureCache cache;
    private final int[] positions;
    private final Matrix allWeights;
    private final Matrix earlyWeights;
    private final Matrix scores;

    /** @param wanted false for a part that has none */
    Latecomers(Workspace workspace, FeatureCache cache, boolean wanted) {
        this.workspace = workspace;
        this.cache = cache;
        positions = wanted ? HeldOut.choose(cache.labels()) : new int[0];
        double[] weights = cache.labels().weights();
        allWeights = workspace.upload(Tensor.of(weights, weights.length, 1));
        Arrays.stream(positions).forEach(sample -> weights[sample] = 0);
        earlyWeights = workspace.upload(Tensor.of(weights, weights.length, 1));
        scores = workspace.zeros(Math.max(1, positions.length), cache.classes());
    }

    /** Every sample with its own weight. */
    BatchGradient.Attendance everyone() {
        return new BatchGradient.Attendance(allWeights, (blockScores, block) -> {});
    }

    /** For a pass of a descent. */
    BatchGradient.Attendance in(int pass, Round round) {
        return pass == joiningPass(round)
                ? new BatchGradient.Attendance(allWeights, this::record)
                : new BatchGradient.Attendance(
                        pass < joiningPass(round) ? earlyWeights : allWeights,
                        everyone().observer());
    }

    private static int joiningPass(Round round) {
        return round.passes() / 2;
    }

    private void record(Matrix blockScores, int block) {
        int start = block * cache.blockRows();
        int from = countBelow(start);
        int[] rows = Arrays.stream(positions, from, countBelow(start + blockScores.rows()))
                .map(sample -> sample - start)
                .toArray();
        if (rows.length > 0) {
            workspace.gather(blockScores, rows, scores.rows(from, rows.length));
        }
    }

    private int countBelow(int sample) {
        int found = Arrays.binarySearch(positions, sample);
        return found >= 0 ? found : -found - 1;
    }

    /** Their scores, if they joined in this round. */
    Map<String, Tensor> answer(Round round) {
        return positions.length > 0 && round.from() <= joiningPass(round) && joiningPass(round) < round.to()
                ? HeldOut.of(workspace.download(scores), cache.labels(), positions)
                        .arrays()
                : Map.of();
    }
}
