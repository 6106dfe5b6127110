package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.conformance.Backends;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Tensor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The heads that keep their training samples, and the one that codes by pursuit. */
@ParameterizedClass
@MethodSource("dev.sarm.conformance.Backends#names")
class GalleryHeadsTest {
    private static final Dataset GALLERY =
            Dataset.of(Tensor.of(new double[] {0, 3, 4, 0, 1, 0, 0, 0, 2, 2, 0, 1}, 3, 4), Labels.of(1, 0, 1));

    @Parameter
    String backend;

    private double[] scores(String head, double... sample) {
        return Examples.recipe("", head)
                .fit(GALLERY, Options.on(Backends.get(backend)))
                .scores(Samples.of(Tensor.of(sample, 1, 4)))
                .toDoubleArray();
    }

    @Test
    void eachClassScoresItsNearestSample() {
        assertThat(scores("{'type':'nearest'}", 0, 4, 3, 0)).containsExactly(new double[] {0, 0.96}, within(1e-6));
        assertThat(scores("{'type':'nearest','distance':'chi-square'}", 0, 4, 3, 0))
                .containsExactly(new double[] {-8, -2 / 7.0}, within(1e-6));
        assertThatThrownBy(() -> scores("{'type':'nearest','distance':'chi-square'}", 0, -4, 3, 0))
                .hasMessageContaining("features of 0 or more");
    }

    /** The sample is 0.6 and 0.8 of two orthogonal atoms, and the lasso shrinks each by λ. */
    @Test
    void srcScoresWhatEachClassLeavesUnexplained() {
        assertThat(scores("{'type':'src','lambda':0.1}", 3, 2.4, 3.2, 0)[0]).isLessThan(-0.8);
        assertThat(scores("{'type':'src','lambda':0.1}", -3, 2.4, 3.2, 0))
                .containsExactly(new double[] {-Math.hypot(0.1, 0.8), -Math.hypot(0.6, 0.1)}, within(1e-5));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void bothFormsOfLcKSvdGiveEachClassItsOwnAtoms(int form) {
        Classifier model = Examples.recipe("", "{'type':'lc-ksvd','atoms':12,'sparsity':4,'form':" + form + "}")
                .fit(Examples.stripes(120, 8, 8, 1, 1, 50), Options.on(Backends.get(backend)));
        assertThat(model.evaluate(Examples.stripes(60, 8, 8, 1, 2, 50)).accuracy())
                .isGreaterThan(0.9);
        assertThatThrownBy(() -> model.recipe().with("head.atoms=2").fit(Examples.stripes(9, 1)))
                .hasMessageContaining("each of the 3 classes");
    }
}
