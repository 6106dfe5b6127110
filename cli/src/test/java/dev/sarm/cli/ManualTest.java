package dev.sarm.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compiles and runs each Java example of the README and the pages on the library and on dictionaries, in a folder with the files that they name. */
class ManualTest {
    private static final Pattern EXAMPLE = Pattern.compile("(?s)```java\n(.*?)```");

    /** What the examples take as given. */
    @SuppressWarnings("InlineFormatString") // It would bury the code that fills it in.
    private static final String PROGRAM = """
            import dev.sarm.backend.*;
            import dev.sarm.io.*;
            import dev.sarm.learn.*;
            import dev.sarm.learn.coding.*;
            import dev.sarm.learn.data.*;
            import dev.sarm.learn.dictionary.*;
            import dev.sarm.learn.restore.*;
            import dev.sarm.tensor.*;
            import java.nio.file.Path;
            import java.util.Map;

            public class Example {
                static float[] pixels = Tensor.table(5_000, 64, (row, at) -> Math.sin(row * at)).toFloatArray();
                static Tensor firstBatch = Tensor.of(pixels, 5_000, 64), nextBatch = firstBatch, signal = firstBatch.rows(1, 1);
                static Dictionary dictionary = Dictionary.of(firstBatch.rows(1, 9));

                public static void run(Path folder) throws Exception {
                    %s
                }
            }
            """;

    /** An example that has imports takes nothing as given. */
    @SuppressWarnings("InlineFormatString") // It would bury the code that fills it in.
    private static final String WHOLE_PROGRAM = """
            %s
            public class Example {
                public static void run(java.nio.file.Path folder) throws Exception {
                    %s
                }
            }
            """;

    @TempDir
    static Path folder;

    @BeforeAll
    static void writeFiles() throws IOException {
        UserFiles.writePhotos(folder.resolve("photos"), 40);
        UserFiles.writePhotos(folder.resolve("more-photos"), 20);
        Files.copy(folder.resolve("photos/9/0.png"), folder.resolve("photo.png"));
        Files.copy(folder.resolve("photos/2/1.png"), folder.resolve("mask.png"));
        Files.writeString(
                folder.resolve("flowers.csv"), "width,height,species\n" + "1.5,2,a\n2.5,1,b\n1.25,3,a\n".repeat(9));
    }

    static Stream<String> examples() throws IOException {
        return EXAMPLE.matcher(Files.readString(Path.of("../README.md"))
                        + Files.readString(Path.of("../docs/library.md"))
                        + Files.readString(Path.of("../docs/export.md"))
                        + Files.readString(Path.of("../docs/dictionaries.md"))
                        + Files.readString(Path.of("../docs/structured.md"))
                        + Files.readString(Path.of("../docs/signals.md"))
                        + Files.readString(Path.of("../docs/time-series.md")))
                .results()
                .map(match -> match.group(1));
    }

    @ParameterizedTest(name = "example {index}")
    @MethodSource("examples")
    void anExampleRuns(String code, @TempDir Path build) throws IOException, ReflectiveOperationException {
        Map<Boolean, String> lines = code.replace("Path.of(", "folder.resolve(")
                .lines()
                .collect(Collectors.partitioningBy(line -> line.startsWith("import "), Collectors.joining("\n")));
        String imports = Objects.requireNonNull(lines.get(true));
        Path source = Files.writeString(
                build.resolve("Example.java"),
                imports.isEmpty()
                        ? PROGRAM.formatted(lines.get(false))
                        : WHOLE_PROGRAM.formatted(imports, lines.get(false)));
        ByteArrayOutputStream messages = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler()
                .run(null, messages, messages, "-proc:none", "-encoding", "UTF-8", source.toString());
        assertThat(status).as(messages.toString(StandardCharsets.UTF_8)).isZero();
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {build.toUri().toURL()}, getClass().getClassLoader())) {
            loader.loadClass("Example").getMethod("run", Path.class).invoke(null, folder);
        }
    }
}
