package dev.sarm.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarm.learn.Recipe;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Split;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** On the built-in sample of Fashion-MNIST. */
class RealSampleTest {
    /** Its first layer moves the scores fifty times as much as a plain one, so an unmeasured step costs three points. */
    @Test
    void tuningDoesNotSpoilAStackThatWhitens() throws IOException {
        Dataset train = Split.perClass(DemoCommand.sample("train"), 300, 0).train();
        Dataset test = DemoCommand.sample("t10k");
        Recipe recipe = Recipe.named("sarm-fast").with("layer3.atoms=64");
        assertThat(recipe.with("tune.epochs=2").fit(train).evaluate(test).accuracy())
                .isGreaterThan(recipe.fit(train).evaluate(test).accuracy() - 0.01);
    }
}
