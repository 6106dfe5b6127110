package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarm.learn.dictionary.Checkpoint;
import dev.sarm.learn.dictionary.OnlineLearner;
import org.junit.jupiter.api.Test;

class OnlineLearnerTest {
    @Test
    void partialFitsLearnFromAStream() {
        Planted data = Planted.of(30_000, 20, 16, 2, 0.02, 5);
        OnlineLearner learner =
                OnlineLearner.builder().atoms(20).sparsity(2).batchSize(200).build();
        Checkpoint first = learner.partialFit(data.signals().rows(0, 300));
        Checkpoint state = first;
        for (int from = 300; from < 30_000; from += 300) {
            state = learner.partialFit(state, data.signals().rows(from, 300));
        }
        assertThat(state.rounds()).isEqualTo(200);
        assertThat(data.recovered(first.dictionary())).isLessThan(0.9);
        assertThat(data.recovered(state.dictionary())).isGreaterThanOrEqualTo(0.9);
    }
}
