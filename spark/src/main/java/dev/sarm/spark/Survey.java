package dev.sarm.spark;

import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.support.Sampling;
import dev.sarm.tensor.Shape;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import scala.Tuple2;

/**
 * What the driver learns of the training rows: how many there are, a bounded random sample, and one row of each class.
 *
 * @param firstPart the first part that has any rows
 * @param bytes whether every value fits a byte
 * @param classSizes by label
 * @param drawn by part
 * @param examples by label, each with the part that it came from
 */
record Survey(
        long rows,
        int firstPart,
        boolean bytes,
        SortedMap<String, Long> classSizes,
        SortedMap<Integer, RowBlock> drawn,
        SortedMap<String, Tuple2<Integer, Sample>> examples)
        implements Serializable {
    /** Draws so many of one part's rows, by reservoir sampling. */
    static Survey of(int part, Iterator<RowBlock> blocks, int most, long seed) {
        Random random = Sampling.stream(seed, part);
        List<Sample> rows = new ArrayList<>();
        List<String> labels = new ArrayList<>();
        SortedMap<String, Tuple2<Integer, Sample>> examples = new TreeMap<>();
        SortedMap<String, Long> classSizes = new TreeMap<>();
        long seen = 0;
        boolean bytes = true;
        while (blocks.hasNext()) {
            RowBlock block = blocks.next();
            bytes &= block.holdsBytes();
            for (int index = 0; index < block.labels().size(); index++) {
                String label = block.labels().get(index);
                classSizes.merge(label, 1L, Long::sum);
                if (!examples.containsKey(label)) {
                    examples.put(label, new Tuple2<>(part, block.row(index)));
                }
                long slot = random.nextLong(++seen);
                if (rows.size() < most) {
                    rows.add(block.row(index));
                    labels.add(label);
                } else if (slot < most) {
                    rows.set((int) slot, block.row(index));
                    labels.set((int) slot, label);
                }
            }
        }
        return new Survey(
                seen,
                seen > 0 ? part : Integer.MAX_VALUE,
                bytes,
                classSizes,
                new TreeMap<>(seen > 0 ? Map.of(part, new RowBlock(rows, labels)) : Map.of()),
                examples);
    }

    /** The same whichever comes first. */
    Survey plus(Survey other) {
        SortedMap<Integer, RowBlock> allDrawn = new TreeMap<>(drawn);
        SortedMap<String, Tuple2<Integer, Sample>> allExamples = new TreeMap<>(examples);
        SortedMap<String, Long> allSizes = new TreeMap<>(classSizes);
        other.classSizes.forEach((label, size) -> allSizes.merge(label, size, Long::sum));
        allDrawn.putAll(other.drawn);
        other.examples.forEach(
                (label, example) -> allExamples.merge(label, example, (a, b) -> a._1() < b._1() ? a : b));
        return new Survey(
                rows + other.rows,
                Math.min(firstPart, other.firstPart),
                bytes && other.bytes,
                allSizes,
                allDrawn,
                allExamples);
    }

    /** The drawn rows, and one of each class that they miss. */
    Dataset sample(Shape shape) {
        List<Sample> values = new ArrayList<>();
        List<String> labels = new ArrayList<>();
        for (RowBlock block : drawn.values()) {
            values.addAll(block.rows());
            labels.addAll(block.labels());
        }
        Set<String> present = Set.copyOf(labels);
        examples.forEach((label, example) -> {
            if (!present.contains(label)) {
                values.add(example._2());
                labels.add(label);
            }
        });
        return new Dataset(Sample.stack(values, shape), Labels.of(labels));
    }
}
