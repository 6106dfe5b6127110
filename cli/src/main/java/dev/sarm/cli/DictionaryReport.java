package dev.sarm.cli;

import dev.sarm.learn.Options;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.SparseCoder;
import dev.sarm.learn.data.Holdout;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.dictionary.DictionaryScore;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Locale;

/** Reports how well a learned dictionary codes its samples, and how many of its atoms go unused. */
record DictionaryReport(ComputingCommand command, Options options) {
    /** So many signals give the unexplained share to about 1% of itself. */
    static final int SCORED = 8192;

    /** An atom counts as unused if signals that use the average atom so often have no use for it. */
    private static final int USES = 64;

    void write(Dictionary dictionary, SparseCoder coder, int sparsity, Holdout parts) {
        int held = parts.heldOut().count();
        Samples judges = held > 0 ? parts.heldOut() : spread(parts.kept(), SCORED);
        DictionaryScore score = DictionaryScore.of(dictionary, coder, judges, options);
        BitSet used = score.used();
        int wanted = Math.ceilDiv(USES * dictionary.size(), sparsity);
        int[] more = Holdout.spread(parts.kept().count(), wanted > judges.count() ? wanted : 0);
        for (int first = 0; first < more.length && used.cardinality() < dictionary.size(); first += SCORED) {
            Samples next = parts.kept().select(Arrays.copyOfRange(more, first, Math.min(more.length, first + SCORED)));
            used.or(DictionaryScore.of(dictionary, coder, next, options).used());
        }
        command.report("held_out", held);
        command.report(
                "unexplained",
                score.unexplained(),
                String.format(
                        Locale.ROOT,
                        "unexplained %.4g of the variance of %d %s samples",
                        score.unexplained(),
                        judges.count(),
                        held > 0 ? "held-out" : "training"));
        int unused = dictionary.size() - used.cardinality();
        command.report("unused", unused, "unused    " + unused + " atoms");
    }

    private static Samples spread(Samples samples, int most) {
        return samples.select(Holdout.spread(samples.count(), most));
    }
}
