package dev.sarm.spark;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.Samples;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.TaskCompletionListener;

/** Adds columns to a data frame that are computed from its samples, a batch of rows at a time. */
final class AddedColumns {
    private static final int BATCH_VALUES = 1 << 20;
    private static final int MOST_BATCH_ROWS = 4096;

    private AddedColumns() {}

    /** Prepares, once in each task, the function from a batch of samples to each one's new cells. */
    interface Preparation extends Serializable {
        /** Hands to {@code closeLater} what the task must close when it ends. */
        Function<Samples, List<List<Object>>> prepare(Consumer<Runnable> closeLater);
    }

    static StructType add(StructType schema, String input, String column, DataType type) {
        CellReader.requireReadable(schema, input);
        require(
                Arrays.stream(schema.fieldNames()).noneMatch(column::equalsIgnoreCase),
                "there is a column '%s' already",
                column);
        return schema.add(column, type, false);
    }

    static Dataset<Row> to(Dataset<?> frame, StructType result, CellReader reader, Preparation preparation) {
        int column = frame.schema().fieldIndex(reader.column());
        int batchRows = Math.max(
                1, Math.min(MOST_BATCH_ROWS, BATCH_VALUES / reader.shape().size()));
        MapPartitionsFunction<Row, Row> extend = rows -> {
            Function<Samples, List<List<Object>>> compute = preparation.prepare(close ->
                    TaskContext.get().addTaskCompletionListener((TaskCompletionListener) ended -> close.run()));
            Deque<Row> ready = new ArrayDeque<>();
            return new Iterator<>() {
                @Override
                public boolean hasNext() {
                    return !ready.isEmpty() || rows.hasNext();
                }

                @Override
                public Row next() {
                    if (ready.isEmpty()) {
                        List<Row> batch = new ArrayList<>();
                        do {
                            batch.add(rows.next());
                        } while (batch.size() < batchRows && rows.hasNext());
                        List<List<Object>> added = compute.apply(reader.read(batch, column));
                        IntStream.range(0, batch.size())
                                .forEach(index -> ready.add(extended(batch.get(index), added.get(index))));
                    }
                    return ready.remove();
                }
            };
        };
        return Plans.withColumnsOf(frame, Plans.twin(frame).mapPartitions(extend, Encoders.row(result)));
    }

    private static Row extended(Row row, List<Object> added) {
        return RowFactory.create(Stream.concat(IntStream.range(0, row.size()).mapToObj(row::get), added.stream())
                .toArray());
    }
}
