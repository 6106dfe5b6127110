package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarm.backend.Backend;
import dev.sarm.conformance.PlainBackend;
import dev.sarm.learn.data.Dataset;
import org.junit.jupiter.api.Test;

class PlainBackendTest {
    @Test
    void aBackendOfPrimitivesAloneTrainsSarmFast() {
        Options plain = Options.on(Backend.of(new PlainBackend()));
        Classifier model = Recipe.named("sarm-fast").fit(Examples.stripes(30, 1), plain);
        Dataset test = Examples.stripes(30, 2);
        assertThat(model.evaluate(test).accuracy()).isGreaterThanOrEqualTo(0.9);
    }
}
