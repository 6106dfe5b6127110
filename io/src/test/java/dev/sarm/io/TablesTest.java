package dev.sarm.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarm.learn.Classifier;
import dev.sarm.learn.Recipe;
import dev.sarm.learn.data.Dataset;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables as people save them give the clean table's data, or a message that names the cause. */
class TablesTest {
    private static final String CLEAN = "width,height,species\n1.5,20,été\n-0.25,1300,b\n3,4.125,été\n2.5,1,b\n";
    private static final double[] VALUES = {1.5, 20, -0.25, 1300, 3, 4.125, 2.5, 1};

    @TempDir
    Path folder;

    private Path file(String text, Charset charset) throws IOException {
        return Files.write(folder.resolve("table.csv"), text.getBytes(charset));
    }

    private Path file(String text) throws IOException {
        return file(text, StandardCharsets.UTF_8);
    }

    private static void assertClean(Dataset data, String... classes) {
        assertThat(data.samples().shape()).isEqualTo(Shape.of(2));
        assertThat(data.samples()
                        .read(IntStream.range(0, data.samples().count()).toArray())
                        .toDoubleArray())
                .containsExactly(VALUES);
        assertThat(data.labels().classes()).containsExactly(classes);
        assertThat(IntStream.range(0, 4).map(data.labels()::classOf)).containsExactly(1, 0, 1, 0);
    }

    static Stream<String> spellings() {
        String german = CLEAN.replace(',', ';').replace('.', ',');
        return Stream.of(
                CLEAN,
                german,
                german.replace("1300", "1.300"),
                german.replace("1300", "1 300,0"),
                "sep=;\n" + german,
                "Garden survey, 2024;;\n;;\nExported;12;\n" + german.replace("\n-", "\n;;\n\n-") + ";;\n",
                "\uFEFF" + CLEAN.replace("\n", "\r\n"),
                CLEAN.replace('\n', '\r'),
                "Survey; of 2024\n\n" + CLEAN,
                "2024 survey\n" + CLEAN.substring(CLEAN.indexOf('\n') + 1),
                CLEAN.substring(CLEAN.indexOf('\n') + 1),
                CLEAN.replace(',', '\t'),
                CLEAN.replace(",", " | "),
                CLEAN.replace(",", "   "),
                CLEAN.replace("\n", ",,\n"),
                CLEAN.replaceAll("(?m)^", ","),
                CLEAN.replaceAll("[^,\n]+", "\"$0\"").replace('.', ','),
                "# made by a script\n# " + CLEAN.replace(',', ' '),
                CLEAN.replace("3,4", "width,height,species\n3,4"),
                CLEAN.replace("1300", "\"1,300\"").replace("20,", "+2e1,"),
                CLEAN.replace("species\n", "species\ncm,cm,\n"),
                CLEAN.replace("height", ""),
                CLEAN.replace("species", "species,remarks"),
                CLEAN.replace('-', '\u2212'),
                CLEAN.replace("width", "index"),
                CLEAN.replaceFirst("été", "e\u0301te\u0301"),
                ",width,height,species\n0,1.5,20,été\n1,-0.25,1300,b\n2,3,4.125,été\n3,2.5,1,b\n",
                "\"width\",\"height\",\"species\"\n\"a\",1.5,20,été\n\"c\",-0.25,1300,b\n\"d\",3,4.125,été\n\"e\",2.5,1,b\n",
                "LABEL,400,410\nété,1.5,20\nb,-0.25,1300\nété,3,4.125\nb,2.5,1");
    }

    @ParameterizedTest
    @MethodSource("spellings")
    void everySpellingGivesTheCleanData(String text) throws IOException {
        assertClean(DataFiles.readDataset(file(text)), "b", "été");
    }

    @Test
    void wideTextAndGzipAreRead() throws IOException {
        assertClean(
                DataFiles.readDataset(file("\uFEFF" + CLEAN.replace(',', '\t'), StandardCharsets.UTF_16LE)),
                "b",
                "été");
        assertClean(
                DataFiles.readDataset(
                        Files.write(folder.resolve("t.gz"), TestFiles.gzip(CLEAN.getBytes(StandardCharsets.UTF_8)))),
                "b",
                "été");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1.5,20,7\n-0.25,1300,-1\n3,4.125,7.0\n2.5,1,-1",
                "Id;a;Class;b\n1;1,5;7,0;20\n2;-0,25;-1;1300\n3;3;7;4,125\n4;2,5;-1;1",
                "1.5e+00 2.0e+01 7.000e+00\n-2.5e-01 1.3e+03 -1.000e+00\n3.0e+00 4.125e+00 7.000e+00\n2.5e+00 1.0e+00 -1.000e+00"
            })
    void numbersAsLabelsHaveOneName(String text) throws IOException {
        assertClean(DataFiles.readDataset(file(text.replace("7.0\n", "7\n"))), "-1", "7");
    }

    @Test
    void theCountingHeaderOfPandasIsNoSample() throws IOException {
        assertThat(DataFiles.readSamples(file("0,1,2,3\n5,6,7,8\n")).count()).isOne();
    }

    static Stream<Arguments> ambiguities() {
        return Stream.of(
                Arguments.of(CLEAN.replace("20,", "2O,"), "line 2, column 2 ('height'): '2O' is not a number"),
                Arguments.of(CLEAN.replace("1.5", "1.S"), "line 2, column 1 ('width'): '1.S' is not a number"),
                Arguments.of(CLEAN.replace("1300,b", "1300"), "line 3 has only 2 of the table's 3 columns"),
                Arguments.of(CLEAN.replace("1300", "1,300"), "line 3 has 4 columns, but the header has 3"),
                Arguments.of(CLEAN.replace('.', ','), "columns, but the header has 3"),
                Arguments.of(CLEAN.replace(',', ';').replace("1.5", "1,5"), "both decimal points"),
                Arguments.of("1,234;5;a\n2,500;6;b\n", "three decimals or a thousands separator"),
                Arguments.of(CLEAN.replaceFirst("été", "Été"), "differ only in letter case"),
                Arguments.of("a,b,c\n1.5,2.5,3.5\n4.5,5.5,6.5\n", "no column is clearly the labels"),
                Arguments.of(
                        "a,colour,kind\n1.5,red,x\n4.5,blue,y\n",
                        "column 2 ('colour'), column 3 ('kind') could each be"),
                Arguments.of("a,legs,kind\n" + "1.5,2,\n2.5,4,\n".repeat(3), "no column is clearly the labels"),
                Arguments.of("400,410,species\n" + "1.5,2,a\n2.5,1,b\n".repeat(10), "line 1 may be a header"),
                Arguments.of("Dear reader,\nthis is a letter.\n", "not a table"));
    }

    @ParameterizedTest
    @MethodSource("ambiguities")
    void whatCouldBeMisreadIsNamed(String text, String message) {
        assertThatThrownBy(() -> DataFiles.readDataset(file(text)))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(message);
    }

    @Test
    void anotherEncodingIsNamed() {
        assertThatThrownBy(() -> DataFiles.readDataset(file(CLEAN, StandardCharsets.ISO_8859_1)))
                .hasMessageContaining("line 2 is not in UTF-8");
    }

    @Test
    void columnsAreNamedOrNumbered() throws IOException {
        Path file = file("kind,note,width,height\n7,a,1.5,20\n-1,b,-0.25,1300\n7,c,3,4.125\n-1,d,2.5,1");
        assertClean(DataReader.STANDARD.labels("KIND").ignoring(List.of("2")).readDataset(file), "-1", "7");
        Path labels = Files.writeString(folder.resolve("labels.txt"), "species\nété\nb\nété\nb\n");
        assertClean(
                DataReader.STANDARD
                        .labels(labels.toString())
                        .ignoring(List.of("kind", "note"))
                        .readDataset(file),
                "b",
                "été");
        assertThatThrownBy(() -> DataReader.STANDARD.labels("kinds").readDataset(file))
                .hasMessageContaining("'kinds' is no file, and none of the 4 columns");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-1.234567890123456789e+00",
                "2e3",
                "+2.5E-3",
                ".5",
                "7.",
                "-0",
                "9007199254740993",
                "123456789012345678901",
                "4.9e-324"
            })
    void aNumberIsRoundedToTheNearestDouble(String cell) throws IOException {
        assertThat(DataFiles.readSamples(file("0.5," + cell + "\n0.25,1\n"))
                        .read(new int[] {0})
                        .get(0, 1))
                .isEqualTo(Double.parseDouble(cell));
    }

    @ParameterizedTest
    @ValueSource(strings = {"1e", "1e+", "1.5e2.5", "1.5f", "0x10", "--1"})
    void whatOnlyBeginsAsANumberIsRefused(String cell) {
        assertThatThrownBy(() -> DataFiles.readSamples(file("0.5,1\n0.5,2\n0.5,3\n0.5," + cell + "\n")))
                .hasMessageContaining("'" + cell + "' is not a number");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "1 | 2 | 1 | 2",
                "1 | 16777217 | 1 | 16777217",
                "1 | 0,5 | 1 | 0.5",
                "1.250 | 0,5 | 1250 | 0.5",
                "1.250 | 0.5 | 1.25 | 0.5"
            })
    void theLastRowOfALongTableDecidesHowTheFirstIsRead(String first, String last, double early, double late)
            throws IOException {
        Tensor ends = DataFiles.readSamples(file((first + "\t7\n").repeat(1000) + last + "\t7\n"))
                .read(new int[] {0, 1000});
        assertThat(ends.toDoubleArray()).containsExactly(early, 7, late, 7);
    }

    @Test
    void aGapLateInALongTableIsReportedWithItsLine() {
        assertThatThrownBy(() -> DataFiles.readSamples(file("1,7\n".repeat(1000) + "NA,7\n1,7\n")))
                .hasMessageContaining("line 1001, column 1: the value is missing");
    }

    @Test
    void aModelFindsItsColumnsByName() throws IOException {
        ModelFile.save(Recipe.named("linear").fit(DataFiles.readDataset(file(CLEAN))), folder.resolve("model"));
        Classifier model = ModelFile.load(folder.resolve("model"));
        for (String text : List.of(
                "note;HEIGHT;Width\nnew;20;1,5\n", "1.5,20\n", "1.5,20,b\n", "width,height,species\n1.5,20,\n")) {
            assertThat(DataFiles.readSamples(file(text), model)
                            .read(new int[] {0})
                            .toDoubleArray())
                    .as(text)
                    .containsExactly(1.5, 20);
        }
        assertThatThrownBy(() -> DataFiles.readSamples(file("width,depth\n1.5,20\n"), model))
                .hasMessageContaining("one column 'height', but this table has 0");
    }
}
