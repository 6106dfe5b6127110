package dev.sarm.spark;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.Labels;
import dev.sarm.learn.support.Sampling;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.spark.Partitioner;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.serializer.JavaSerializer;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * Deals rows to parts by a hash of their contents, so that the parts are alike even if the input is sorted, and a task
 * that runs again deals alike. Rows travel in blocks, under keys that keep their order.
 */
final class Dealer implements Iterator<Tuple2<Long, byte[]>> {
    /** A stream of Java's serializer keeps its last 100 blocks. */
    private static final int BLOCK_VALUES = 1 << 16;

    private static final int PENDING_VALUES = 1 << 22;
    private static final int FIELD_BITS = 21;

    private final Iterator<Row> rows;
    private final CellReader reader;
    private final int source;
    private final int parts;
    private final int blockRows;
    private final NavigableMap<Integer, Pending> pending = new TreeMap<>();

    /** Equal labels are one object, which is then sent once in a block. */
    private final Map<@Nullable Object, String> names = new HashMap<>();

    private int sent;

    private record Pending(List<Sample> rows, List<String> labels) {}

    private Dealer(Iterator<Row> rows, CellReader reader, int source, int parts) {
        this.rows = rows;
        this.reader = reader;
        this.source = source;
        this.parts = parts;
        blockRows = Math.max(
                1,
                Math.min(BLOCK_VALUES, PENDING_VALUES / parts) / reader.shape().size());
    }

    /** Packed {@link RowBlock}s, from rows of a sample and a label. */
    static JavaRDD<byte[]> deal(JavaRDD<Row> rows, CellReader reader, int parts) {
        JavaPairRDD<Long, byte[]> dealt = JavaPairRDD.fromJavaRDD(
                        rows.mapPartitionsWithIndex((source, some) -> new Dealer(some, reader, source, parts), false))
                .repartitionAndSortWithinPartitions(new ByPart(parts));
        // The shuffle opens a stream for each part, so these must keep none.
        ((ShuffledRDD<?, ?, ?>) dealt.rdd())
                .setSerializer(new JavaSerializer(new SparkConf(false).set("spark.serializer.objectStreamReset", "1")));
        return dealt.values();
    }

    @Override
    public boolean hasNext() {
        return rows.hasNext() || !pending.isEmpty();
    }

    @Override
    public Tuple2<Long, byte[]> next() {
        while (rows.hasNext()) {
            Row row = rows.next();
            Sample sample = reader.read(row.get(0));
            int part = Sampling.stream(Arrays.hashCode(sample.values()), 0).nextInt(parts);
            Pending block = pending.computeIfAbsent(part, key -> new Pending(new ArrayList<>(), new ArrayList<>()));
            block.rows.add(sample);
            block.labels.add(names.computeIfAbsent(row.get(1), Dealer::label));
            if (block.rows.size() == blockRows) {
                return send(part);
            }
        }
        return send(pending.firstKey());
    }

    /** A number has the same name in every type: 3, not 3.0. */
    private static String label(@Nullable Object cell) {
        require(
                cell != null && !(cell instanceof Number number && !Double.isFinite(number.doubleValue())),
                "a label is null or not finite");
        return cell instanceof Number ? Labels.nameOf(new BigDecimal(cell.toString())) : String.valueOf(cell);
    }

    private Tuple2<Long, byte[]> send(int part) {
        Pending block = Objects.requireNonNull(pending.remove(part));
        return new Tuple2<>(
                ((((long) part << FIELD_BITS) + source) << FIELD_BITS) + sent++,
                Parcels.pack(new RowBlock(block.rows, block.labels)));
    }

    private static final class ByPart extends Partitioner {
        private static final long serialVersionUID = 1L;

        private final int parts;

        ByPart(int parts) {
            this.parts = parts;
        }

        @Override
        public int numPartitions() {
            return parts;
        }

        @Override
        public int getPartition(Object key) {
            return (int) ((Long) key >> (2 * FIELD_BITS));
        }
    }
}
