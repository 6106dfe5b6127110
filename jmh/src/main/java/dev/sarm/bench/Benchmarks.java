package dev.sarm.bench;

import dev.sarm.backend.Backend;
import dev.sarm.learn.Options;
import dev.sarm.learn.support.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The entry point behind {@code jmh/run}. */
public final class Benchmarks {
    private static final String USAGE = """
            usage: jmh/run kernels [JMH OPTIONS]           time the kernels on each backend
                   jmh/run peers PEERS.py [WORKLOAD...]    time ours beside the peers ($PYTHON runs them)
                   jmh/run breadth [GROUP|SETUP|NAME...]   time every operation at three sizes
                       groups: coders learners fits predictions files commands
                       setups: native, java or plain, with /float32 or /float64
                   jmh/run scaling [BACKEND] [WORKLOAD...] predict the speed-up on many cores from each task's time
                   jmh/run dictionaries [ATOMSxDIMENSIONS...]
                                                           time pursuit on large dictionaries, in products
                   jmh/run latency DATA PER_CLASS          time the classification of one sample
                   jmh/run restore FOLDER/NAME             time denoising and inpainting, and score them
                   jmh/run workload INPUTS NAME BACKEND [MEASURE=VALUE...]
                                                           time one of ours on the peers' input files
            """;

    private Benchmarks() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        List<String> words = List.of(arguments);
        String mode = words.isEmpty() ? "" : words.get(0);
        if (mode.equals("kernels")) {
            org.openjdk.jmh.Main.main(Arrays.copyOfRange(arguments, 1, arguments.length));
        } else if (mode.equals("peers") && words.size() >= 2) {
            PeerComparison.run(
                    Path.of(words.get(1)), words.size() == 2 ? Workloads.NAMES : words.subList(2, words.size()));
        } else if (mode.equals("latency") && words.size() == 3) {
            Latency.run(Path.of(words.get(1)), Integer.parseInt(words.get(2)));
        } else if (mode.equals("restore") && words.size() == 2) {
            new Restoration(words.get(1), Options.defaults()).printAll();
        } else if (mode.equals("scaling")) {
            Scaling.run(words.subList(1, words.size()));
        } else if (mode.equals("dictionaries")) {
            LargeCoders.run(words.subList(1, words.size()));
        } else if (mode.equals("breadth")) {
            System.exit(Breadth.run(words.subList(1, words.size())) ? 0 : 1);
        } else if (mode.equals("slice") && words.size() >= 3) {
            System.exit(Breadth.slice(words.get(1), words.get(2), words.subList(3, words.size())) ? 0 : 1);
        } else if (mode.equals("workload") && words.size() >= 4) {
            Map<String, Double> peer = words.stream()
                    .skip(4)
                    .map(word -> word.split("=", 2))
                    .collect(Collectors.toMap(pair -> pair[0], pair -> Double.valueOf(pair[1])));
            System.out.println(Json.line(
                    new Workloads(Path.of(words.get(1)), Backend.named(words.get(3))).run(words.get(2), peer)));
        } else {
            System.err.print(USAGE);
            System.exit(2);
        }
    }
}
