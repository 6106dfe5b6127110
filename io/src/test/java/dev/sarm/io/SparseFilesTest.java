package dev.sarm.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarm.learn.Recipe;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Shape;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Sparse files give their matrix, and it stays sparse. */
class SparseFilesTest {
    private static final double[] MATRIX = {0, 1, 0, 10, 0, 12};

    @TempDir
    Path folder;

    private Path file(String text) throws IOException {
        return Files.writeString(folder.resolve("data.svm"), text);
    }

    private static byte[] array(int... values) {
        ByteBuffer bytes = ByteBuffer.allocate(4 * values.length);
        bytes.asIntBuffer().put(values);
        return TestFiles.npy(">i4", false, "(" + values.length + ",)", bytes.array());
    }

    private Path scipy(String format, Map<String, byte[]> arrays) throws IOException {
        Map<String, byte[]> entries = new HashMap<>(arrays);
        entries.put("format.npy", TestFiles.npy("|S3", false, "()", format.getBytes(StandardCharsets.US_ASCII)));
        entries.put("shape.npy", array(2, 3));
        return Files.write(folder.resolve(format + ".npz"), TestFiles.zip(entries));
    }

    @Test
    void scipyMatricesMayBeUnsortedAndRepeatAPlace() throws IOException {
        for (Path file : List.of(
                scipy(
                        "csr",
                        Map.of(
                                "indptr.npy",
                                array(0, 1, 3),
                                "indices.npy",
                                array(1, 2, 0),
                                "data.npy",
                                array(1, 12, 10))),
                scipy(
                        "csc",
                        Map.of(
                                "indptr.npy",
                                array(0, 1, 2, 3),
                                "indices.npy",
                                array(1, 0, 1),
                                "data.npy",
                                array(10, 1, 12))),
                scipy(
                        "coo",
                        Map.of(
                                "row.npy",
                                array(1, 0, 1, 1),
                                "col.npy",
                                array(2, 1, 0, 2),
                                "data.npy",
                                array(5, 1, 10, 7))))) {
            Samples samples = DataFiles.readSamples(file);
            assertThat(Read.values(samples)).containsExactly(MATRIX);
            assertThat(samples.density()).isEqualTo(0.5);
        }
        assertThatThrownBy(() -> DataFiles.readSamples(scipy("dia", Map.of("data.npy", array(1)))))
                .hasMessageContaining("'dia' is not read");
    }

    @Test
    void aCommentMayHoldAnything() throws IOException {
        assertThat(Read.values(DataFiles.readSamples(file("1 2:1#a \"big, one\n# 1:1 \"\n2 3:12 1:10\n"))))
                .containsExactly(MATRIX);
        assertThatThrownBy(() -> DataFiles.readDataset(file("1,2 1:1\n2,3 2:5\n")))
                .hasMessageContaining("one label");
    }

    @Test
    void theFirstIndexIsNeverGuessedFromATestFile() throws IOException {
        DataReader fromOne = DataReader.STANDARD.like(
                DataFiles.readSamples(file("a 1:1 3:1\n")).form());
        DataReader fromZero = DataReader.STANDARD.like(
                DataFiles.readSamples(file("a 0:1 2:1\n")).form());
        DataReader fromArray = DataReader.STANDARD.like(InputForm.of(Shape.of(3)));
        assertThat(Read.values(fromOne.readSamples(file("a 1:5\n")))).containsExactly(5, 0, 0);
        assertThat(Read.values(fromZero.readSamples(file("a 1:5\n")))).containsExactly(0, 5, 0);
        assertThatThrownBy(() -> fromArray.readSamples(file("a 1:5\n"))).hasMessageContaining("--first-index");
        assertThatThrownBy(() -> fromOne.readSamples(file("a 0:5 2:1\n"))).hasMessageContaining("--first-index");
        assertThatThrownBy(() -> fromZero.readSamples(file("a 1:5 3:1\n"))).hasMessageContaining("--first-index");
        assertThat(Read.values(fromOne.firstIndex(0).readSamples(file("a 0:5 2:1\n"))))
                .containsExactly(5, 0, 1);
    }

    /** As dense floats these rows would take 16 GB. */
    @Test
    void millionsOfFeaturesTrainWithinASmallHeap() throws IOException {
        Dataset data = DataFiles.readDataset(
                file(Read.lines(2000, row -> row % 2 + " " + (1 + row % 2) + ":3 " + (10 + 1000 * row) + ":1")));
        Recipe recipe = Recipe.defaultFor(data.samples());
        assertThat(recipe.name()).isEqualTo("sarm-sparse");
        assertThat(recipe.with("head.weighting=tf-idf").fit(data).evaluate(data).accuracy())
                .isEqualTo(1);
    }

    /** MATLAB tags the bytes of a logical sparse matrix as doubles, and packs up to four of them with the tag. */
    @ParameterizedTest
    @CsvSource({
        "00000005 0000000c 00000001 00000000 00000001 00000000, 00000001 00000002 00000003, 00030009 01010100, 0 1 0 1 0 1",
        "00000005 00000014 00000001 00000000 00000001 00000000 00000001 00000000, 00000001 00000003 00000005, 00000009 00000005 01010101 01000000, 0 1 1 1 1 1"
    })
    void aLogicalSparseMatlabMatrixIsRead(String rows, String starts, String values, String expected)
            throws IOException {
        String count = starts.substring(starts.length() - 8);
        byte[] body = TestFiles.hex(
                "00000006 00000008 00000205" + count + "00000005 00000008 00000002 00000003 00010001 58000000" + rows
                        + "00000005 00000010 00000000" + starts + values);
        byte[] header = (String.format("%-116s", "MATLAB 5.0 MAT-file") + "\0".repeat(8) + "\1\0MI")
                .getBytes(StandardCharsets.US_ASCII);
        Path file = Files.write(
                folder.resolve("logical.mat"),
                ByteBuffer.allocate(136 + body.length)
                        .put(header)
                        .putInt(14)
                        .putInt(body.length)
                        .put(body)
                        .array());
        assertThat(DataFiles.readTensor(Path.of(file + ":X")).toDoubleArray())
                .containsExactly(Arrays.stream(expected.split(" "))
                        .mapToDouble(Double::parseDouble)
                        .toArray());
    }
}
