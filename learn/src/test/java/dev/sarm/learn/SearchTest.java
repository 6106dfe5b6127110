package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Split;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SearchTest {
    private static final Dataset DATA = Examples.stripes(90, 1);

    /** A λ of 1e5 or more leaves no codes. */
    private static final Recipe OPEN = Examples.recipe(
            "{'type':'dense-arm','atoms':24,'lambda':{'choose':[1e6, 0.5, 1e5]}}",
            "{'loss':'ridge','penalty':{'choose':[0.02, 0.02]}}");

    @Test
    void eachTrialScoresAsAFitOnItsSplitWouldAndTheFirstOfTheBestWins() {
        List<Trial> trials = new ArrayList<>();
        Options options = Options.defaults().withSeed(4);
        Recipe best = OPEN.with("validation.holdout=0.4").search(DATA, options, trials::add);
        assertThat(trials)
                .extracting(trial -> Double.valueOf(trial.settings().getOrDefault("layer1.lambda", "")))
                .containsExactly(1e6, 0.5, 1e5, 0.5);
        assertThat(trials).extracting(Trial::leads).containsExactly(true, true, false, false);
        Split split = Split.holdOut(DATA, 0.4, 4);
        assertThat(trials.get(1).accuracy())
                .isEqualTo(
                        best.fit(split.train(), options).evaluate(split.test()).accuracy());
        assertThat(best.toJson()).contains("\"lambda\": 0.5").doesNotContain("choose");
        assertThat(Recipe.parse(best.toJson()).toJson()).isEqualTo(best.toJson());
    }

    @Test
    void aLaterValueMustSaveItsMarginOfTheErrors() {
        List<Trial> trials = new ArrayList<>();
        OPEN.search(DATA, Options.defaults(), trials::add);
        double saved = 1 - (1 - trials.get(1).accuracy()) / (1 - trials.get(0).accuracy());
        assertThat(searchWithMargin(saved - 0.01)).contains("\"lambda\": 0.5");
        assertThat(searchWithMargin(Math.min(1, saved + 0.01))).contains("\"lambda\": 1000000");
    }

    private static String searchWithMargin(double margin) {
        return OPEN.with("validation.margin=" + margin)
                .search(DATA, Options.defaults(), trial -> {})
                .toJson();
    }

    @Test
    void foldsTestEverySampleThatIsUsedOnce() {
        List<Trial> trials = new ArrayList<>();
        OPEN.with("validation.folds=2", "validation.samples=42").search(DATA, Options.defaults(), trials::add);
        assertThat(trials).extracting(Trial::samples).containsExactly(42L, 42L, 42L, 42L);
    }

    @Test
    void aSearchThatCouldLearnNothingIsRefused() {
        assertThatThrownBy(() -> Examples.SMALL.search(DATA, Options.defaults(), trial -> {}))
                .hasMessageContaining("nothing to choose");
        assertThatThrownBy(() -> OPEN.with("validation.holdout=0.001").search(DATA, Options.defaults(), trial -> {}))
                .hasMessageContaining("none of the 90 samples");
        assertThatThrownBy(() -> OPEN.with("validation.holdout=0.5", "validation.folds=3"))
                .hasMessageContaining("only one of 'folds', 'holdout'");
    }
}
