package dev.sarm.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarm.learn.support.Json;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What reaches terminals, pipes and descriptors. */
class OutputStreamsTest {
    private static final String LABEL = "a\u001b[31m\u009b2J\u202eb";
    private static final String ESCAPED = "a\\u001b[31m\\u009b2J\\u202eb";

    @TempDir
    Path folder;

    @BeforeEach
    void train() throws IOException {
        Files.writeString(
                folder.resolve("rows.csv"), "x,y,label\n" + ("0.5,1.5," + LABEL + "\n9.5,0.5,plain\n").repeat(4));
        Run.in(folder, "train rows.csv --recipe linear -o model.sarm --json").json();
    }

    private String onTerminal(String command, String option) {
        StringWriter screen = new StringWriter();
        PrintWriter out = new PrintWriter(screen);
        Sarm.run(out, true, out, command, folder + "/model.sarm", folder + "/rows.csv", option);
        return screen.toString();
    }

    @Test
    void aTerminalGetsEscapesAndAPipeTheTextItself() {
        assertThat(onTerminal("predict", "--scores")).contains("0," + ESCAPED, "score_" + ESCAPED);
        assertThat(Run.in(folder, "predict model.sarm rows.csv").out()).contains("0," + LABEL + "\n");
        String json = onTerminal("evaluate", "--json");
        assertThat(json).doesNotContain("\u009b", "\u202e");
        assertThat(Json.parse(json.getBytes(StandardCharsets.UTF_8), "the output"))
                .containsEntry("classes", List.of(LABEL, "plain"));
        assertThat(Run.in(folder, "predict model.sarm rows.csv --" + LABEL).err())
                .contains(ESCAPED);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aDescriptorIsAppendedToAndGetsOnlyTheData() throws IOException, InterruptedException {
        String script = """
                sarm() { "$JAVA" --add-modules jdk.incubator.vector dev.sarm.cli.Sarm predict model.sarm rows.csv --backend java "$@"; }
                { echo before; sarm --json -o /dev/stdout; echo after; } > one.log 2> summary.log
                mkdir photos; sarm --keep-going photos -o /dev/stdout 2> /dev/null | cat > piped.log
                echo before > two.log; sarm -o /dev/fd/7 7>> two.log
                echo before > three.log; sarm -o /dev/fd/7 7< three.log
                """;
        ProcessBuilder shell = new ProcessBuilder("bash", "-c", script).directory(folder.toFile());
        shell.environment().put("JAVA", System.getProperty("java.home") + "/bin/java");
        shell.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        assertThat(shell.start().waitFor()).isEqualTo(2);
        String csv = Run.in(folder, "predict model.sarm rows.csv").out();
        assertThat(Files.readString(folder.resolve("one.log"))).isEqualTo("before\n" + csv + "after\n");
        assertThat(Files.readString(folder.resolve("summary.log"))).contains("\"samples\":8");
        assertThat(Files.readString(folder.resolve("two.log"))).isEqualTo("before\n" + csv);
        assertThat(Files.readString(folder.resolve("piped.log"))).startsWith("sample,label,file,error\n");
        assertThat(folder.resolve("three.log")).hasContent("before");
    }
}
