package dev.sarm.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.backend.Backend;
import dev.sarm.learn.Classifier;
import dev.sarm.learn.Options;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.dictionary.Checkpoint;
import dev.sarm.learn.dictionary.OnlineLearner;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that a release wrote, which every later one must open. */
class ReleasedFormatsTest {
    private static final Samples SIX = Samples.of(Tensor.table(6, 120, (row, column) -> {
                int i = row * 120 + column;
                return (i * i / 7 + i / 10 * 3) % 23;
            })
            .reshape(6, 12, 10));

    private static Path fixture(String name) throws URISyntaxException {
        return Path.of(ReleasedFormatsTest.class.getResource(name).toURI());
    }

    @Test
    void aModelOfVersion1GivesTheScoresThatItsReleaseGave() throws IOException, URISyntaxException {
        Classifier model = ModelFile.load(fixture("model-v1.sarm"))
                .with(Options.on(Backend.named("java").withDType(DType.FLOAT64)));
        assertThat(model.predict(SIX)).containsExactly("coat", "été", "coat", "10", "été", "10");
        assertThat(model.scores(SIX).rows(4, 2).toDoubleArray())
                .containsExactly(
                        new double[] {
                            1.0903329514266125,
                            -2.18454373558981,
                            1.0942196770682697,
                            1.1410925764656623,
                            -2.2297378743858443,
                            1.0886542051423653
                        },
                        within(1e-9));
    }

    private static void assertOldScores(String name, Samples samples) throws IOException, URISyntaxException {
        Classifier model = ModelFile.load(fixture("format2/" + name + ".sarm"))
                .with(Options.on(Backend.named("java").withDType(DType.FLOAT64)));
        assertThat(model.scores(samples).toDoubleArray())
                .containsExactly(
                        DataFiles.readTensor(fixture("format2/" + name + ".npy"))
                                .toDoubleArray(),
                        within(1e-7));
    }

    /** Together they have every kind of layer and head that version 2 could hold. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "patch-arm",
                "conv-arm",
                "dense-arm",
                "tuned",
                "pcanet",
                "nearest",
                "sdsn-sigmoid",
                "sdsn-relu",
                "src",
                "lc-ksvd"
            })
    void aModelOfVersion2GivesTheScoresThatItsReleaseGave(String name) throws IOException, URISyntaxException {
        assertOldScores(name, SIX);
    }

    @Test
    void aModelOfVersion2SaysWhyItGivesNoProbabilities() throws IOException, URISyntaxException {
        Classifier model = ModelFile.load(fixture("format2/patch-arm.sarm"));
        assertThatThrownBy(() -> model.probabilities(SIX)).hasMessageContainingAll("earlier release", "train it again");
        assertThatThrownBy(() -> model.familiarity(SIX)).hasMessageContaining("earlier release");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "table | height,width/20,1.5/13,-0.25/4.125,3/1,2.5",
                "libsvm | a 1:1.5 2:20 7:1/b 1:-0.25 2:13/a 1:3 2:4.125/b 1:2.5 2:1"
            })
    void aModelOfVersion2FindsItsColumnsAndItsFirstIndex(String name, String text, @TempDir Path folder)
            throws IOException, URISyntaxException {
        Samples samples = DataFiles.readSamples(
                Files.writeString(folder.resolve("data"), text.replace('/', '\n')),
                ModelFile.load(fixture("format2/" + name + ".sarm")));
        assertOldScores(name, samples);
    }

    @Test
    void aCheckpointOfVersion1Resumes() throws IOException, URISyntaxException {
        Checkpoint checkpoint = CheckpointFile.load(fixture("checkpoint-v1.zip"));
        Function<Integer, Dictionary> resumedTo = rounds -> OnlineLearner.builder()
                .atoms(4)
                .sparsity(2)
                .rounds(rounds)
                .build()
                .resume(checkpoint, SIX);
        assertThat(resumedTo.apply(2)).isEqualTo(checkpoint.dictionary());
        assertThat(resumedTo.apply(3).atoms().shape()).isEqualTo(Shape.of(4, 12, 10));
    }
}
