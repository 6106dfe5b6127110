package dev.sarm.bench;

import dev.sarm.backend.Backend;
import dev.sarm.backend.BackendStatus;
import dev.sarm.io.DataFiles;
import dev.sarm.learn.Classifier;
import dev.sarm.learn.Options;
import dev.sarm.learn.Predictor;
import dev.sarm.learn.Recipe;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.data.Split;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** The time to classify one sample with resident weights, as in Table 4 of the S-DSN paper. */
final class Latency {
    private static final List<String> RECIPES = List.of("sdsn-relu", "sdsn-sigmoid", "lc-ksvd", "src");
    private static final int SAMPLES = 200;

    private Latency() {}

    /** Trains on so many samples of each class, and prints the milliseconds for one of the others on each backend. */
    static void run(Path data, int perClass) throws IOException {
        Split split = Split.perClass(DataFiles.readDataset(data), perClass, 0);
        Samples test = split.test().samples();
        List<Samples> singles = IntStream.range(0, SAMPLES)
                .mapToObj(index -> Samples.of(test.read(new int[] {index * test.count() / SAMPLES})))
                .toList();
        for (String recipe : RECIPES) {
            Classifier model = Recipe.named(recipe).fit(split.train());
            for (BackendStatus backend : Backend.installed()) {
                if (backend.available()) {
                    try (Predictor predictor = model.with(Options.on(Backend.named(backend.name())))
                            .prepare()) {
                        double seconds = Timed.of(() ->
                                        singles.stream().map(predictor::predict).toList())
                                .seconds();
                        System.out.printf(
                                Locale.ROOT, "%-13s %-7s %.3f ms%n", recipe, backend.name(), 1e3 * seconds / SAMPLES);
                    }
                }
            }
        }
    }
}
