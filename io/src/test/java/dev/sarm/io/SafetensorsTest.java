package dev.sarm.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarm.io.array.Safetensors;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SafetensorsTest {
    @TempDir
    Path folder;

    private Path file(String name, String header, int... halves) throws IOException {
        byte[] text = header.replace('\'', '"').getBytes(StandardCharsets.UTF_8);
        ByteBuffer bytes =
                ByteBuffer.allocate(8 + text.length + 2 * halves.length).order(ByteOrder.LITTLE_ENDIAN);
        bytes.putLong(text.length).put(text);
        Arrays.stream(halves).forEach(bits -> bytes.putShort((short) bits));
        return Files.write(folder.resolve(name), bytes.array());
    }

    /** A header of 640 bytes starts as a pickle does, and one of 19,280 as a zip. */
    @ParameterizedTest
    @ValueSource(ints = {200, 640, 19_280})
    void halvesAreReadExactly(int length) throws IOException {
        String header = "{'__metadata__':{'a':'b'},'brain':{'dtype':'BF16','shape':[1,3],'data_offsets':[12,18]},"
                + "'x':{'dtype':'F16','shape':[3,2],'data_offsets':[0,12]}}";
        Path file = file(
                "a",
                header + " ".repeat(length - header.length()),
                0x3C00,
                0xC100,
                0x0001,
                0x7BFF,
                0xFC00,
                0x8000,
                0x3F80,
                0xC049,
                0x7F7F);
        assertThat(DataFiles.readTensor(file).toFloatArray())
                .containsExactly(1, -2.5f, 0x1p-24f, 65_504, Float.NEGATIVE_INFINITY, -0f);
        assertThat(DataFiles.readTensor(Path.of(file + ":brain")).toFloatArray())
                .containsExactly(1, -3.140625f, 0x1.FEp127f);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "{'x':{'dtype':'F16','shape':[2,2],'data_offsets':[0,8]}}|truncated",
                "{'x':{'dtype':'F16','shape':[1,2],'data_offsets':[0,2]}}|do not span",
                "{'x':{'dtype':'F16','shape':[1,2],'data_offsets':[-2,2]}}|whole numbers",
                "{'x':{'dtype':'F16','shape':[99999999999,2],'data_offsets':[0,4]}}|above the limit",
                "{'x':{'dtype':'F8_E4M3','shape':[2,2],'data_offsets':[0,4]}}|F8_E4M3 is not read",
                "{'x':7}|no dtype",
                "{}|no array",
                "{'x'|not a JSON object"
            })
    void damageIsNamed(String header, String complaint) throws IOException {
        Path file = file("bad.safetensors", header, 0, 0);
        assertThatThrownBy(() -> DataFiles.readSamples(file))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll("bad.safetensors", complaint);
    }

    @Test
    void aFolderOfArraysIsOneSet() throws IOException {
        Tensor large = Tensor.table(1100, 1000, (row, at) -> row - at).as(DType.FLOAT32);
        Safetensors.write(
                folder.resolve("part-10.safetensors"),
                Map.of("activations", large, "tokens", Tensor.of(new double[3], 3)),
                Map.of());
        DataFiles.writeNpy(large.rows(7, 2), folder.resolve("part-2.npy"));
        Files.writeString(folder.resolve("config.json"), "{}");
        Samples all = DataFiles.readSamples(folder);
        assertThat(all.count()).isEqualTo(1102);
        assertThat(all.read(new int[] {1101, 1, 2})).isEqualTo(Samples.of(large).read(new int[] {1099, 8, 0}));

        DataFiles.writeNpy(Tensor.of(new float[2], 1, 2), folder.resolve("part-3.npy"));
        assertThatThrownBy(() -> DataFiles.readSamples(folder)).hasMessageContainingAll("part-3.npy", "(2)", "(1000)");
    }

    @Test
    void aDictionaryKeepsItsShapeAndOffset() throws IOException {
        DictionaryFile written = new DictionaryFile(
                Dictionary.of(Tensor.table(3, 4, (atom, at) -> atom + at).reshape(3, 2, 2)),
                Optional.of(Tensor.of(new double[] {1, 2, 3, 4}, 4)));
        Path file = folder.resolve("dict.safetensors");
        written.write(file);
        assertThat(DictionaryFile.read(file)).isEqualTo(written);
        assertThat(DataFiles.readTensor(Path.of(file + ":W_dec")).shape()).isEqualTo(Shape.of(3, 4));
        assertThatThrownBy(() -> written.write(folder.resolve("dict.npy")))
                .hasMessageContaining("only a .safetensors file");
    }
}
