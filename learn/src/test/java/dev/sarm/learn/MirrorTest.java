package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarm.conformance.Backends;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Tensor;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class MirrorTest {
    private static Samples mirrored(Samples images) {
        Tensor all = Examples.all(images);
        int width = images.shape().extent(1);
        int channels = images.shape().extent(2);
        return Samples.of(Tensor.table(
                        images.count(),
                        images.shape().size(),
                        (image, at) ->
                                all.get(image, at / channels / width, width - 1 - at / channels % width, at % channels))
                .reshape(all.shape().extents()));
    }

    @ParameterizedTest
    @MethodSource("dev.sarm.conformance.Backends#names")
    void theHeadSeesTheMeanOfBothViews(String backend) {
        Options options = Options.on(Backends.get(backend));
        for (int channels : new int[] {1, 3}) {
            Dataset train = Examples.stripes(60, 9, 10 + channels / 2, channels, channels, 1);
            Samples images = train.samples();
            Classifier plain = Examples.SMALL.fit(train, options);
            Classifier model = Examples.SMALL.with("mirror=true").fit(train, options);
            Tensor left = plain.features(images);
            Tensor right = plain.features(mirrored(images));
            Tensor mean = Tensor.table(60, left.shape().extent(1), (i, j) -> (left.get(i, j) + right.get(i, j)) / 2);
            assertThat(Examples.largestDifference(model.features(images), mean)).isLessThan(1e-6);
            assertThat(Examples.largestDifference(model.scores(images), model.scores(mirrored(images))))
                    .isLessThan(1e-5);
            assertThat(model.evaluate(train).accuracy()).isOne();
            assertThat(model.withHeadFor(train).features(images)).isEqualTo(model.features(images));
        }
    }

    @Test
    void validationTakesItOnlyWhereTheMirrorKeepsTheClass() {
        Recipe recipe = Examples.recipe("", "{'loss':'ridge'}").with("mirror=false,true");
        Random random = new Random(1);
        Labels labels = Labels.of(IntStream.range(0, 240).map(i -> i % 2).toArray());
        Tensor litFromASide =
                Tensor.table(240, 16, (image, at) -> (image % 2 == at % 4 / 2 ? 1 : 0) + random.nextGaussian());
        assertThat(recipe.chosenIn(recipe.fit(Dataset.of(litFromASide.reshape(240, 4, 4), labels))))
                .containsEntry("mirror", "false");
        // Noise that the mirror cancels hides the class in more directions than the samples can reveal.
        Tensor noise = Tensor.table(240, 512, (image, at) -> 9 * random.nextGaussian());
        Tensor symmetric = Tensor.table(
                240, 512, (image, at) -> 0.1 * (image % 2) + noise.get(image, at) - noise.get(image, at ^ 15));
        assertThat(recipe.chosenIn(recipe.fit(Dataset.of(symmetric.reshape(240, 32, 16), labels))))
                .containsEntry("mirror", "true");
    }

    @Test
    void rowsOfFeaturesAreRefused() {
        assertThatThrownBy(() -> Recipe.named("linear").with("mirror=true").fit(Examples.rings(20, 1, 1)))
                .hasMessageContaining("'mirror' needs images");
    }
}
