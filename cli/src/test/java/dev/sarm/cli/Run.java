package dev.sarm.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarm.learn.support.Json;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;

/** One run of the command, in this process. */
record Run(int status, String out, String err) {
    /** Each word with an extension is a file in the folder. */
    static Run in(Path folder, String line) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        String[] words = Arrays.stream(line.split(" "))
                .map(word -> word.matches("[^=]*\\.[a-z][^=]*")
                        ? folder.resolve(word).toString()
                        : word)
                .toArray(String[]::new);
        int status = Sarm.run(new PrintWriter(out), new PrintWriter(err), words);
        return new Run(status, out.toString(), err.toString());
    }

    Map<String, Object> json() {
        assertThat(status).as(err).isZero();
        return Json.parse(out.getBytes(StandardCharsets.UTF_8), "the output");
    }
}
