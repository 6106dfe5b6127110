package dev.sarm.io;

import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Collects the features and labels of a table's rows, for one reading of its columns. */
final class TableValues implements AutoCloseable {
    final List<TableColumn> features;
    final List<String> labels = new ArrayList<>();

    private final int[] positions;
    private final Optional<TableColumn> labelColumn;
    private final char mark;
    private final boolean narrow;
    private final ByteBuffer row;
    private final Map<String, String> shared = new HashMap<>();
    private final ByteSink sink = new ByteSink();

    TableValues(List<TableColumn> features, Optional<TableColumn> labelColumn, char mark) {
        this.features = features;
        this.labelColumn = labelColumn;
        this.mark = mark;
        positions = features.stream().mapToInt(column -> column.index).toArray();
        narrow = features.stream().allMatch(TableColumn::isSmallWholeNumbers);
        row = ByteBuffer.allocate(positions.length * (narrow ? Float.BYTES : Double.BYTES))
                .order(ByteOrder.LITTLE_ENDIAN);
    }

    boolean readsAs(TableValues other) {
        return Arrays.equals(positions, other.positions)
                && mark == other.mark
                && narrow == other.narrow
                && labelColumn.map(column -> column.index).equals(other.labelColumn.map(column -> column.index));
    }

    void add(long line, Cells cells) {
        for (int feature = 0; feature < positions.length; feature++) {
            Numeral kind = cells.kind(positions[feature]);
            if (!kind.isNumber()) {
                throw new InvalidInputException("line " + line + ", " + features.get(feature) + ": "
                        + (kind == Numeral.MISSING
                                ? "the value is missing; fill it in or remove the row"
                                : "'" + Reading.excerpt(cells.get(positions[feature])) + "' is not a number"));
            }
            double value = cells.value(positions[feature], mark);
            if (narrow) {
                row.putFloat(feature * Float.BYTES, (float) value);
            } else {
                row.putDouble(feature * Double.BYTES, value);
            }
        }
        sink.write(row.array());
        labels.add(labelColumn
                .map(column -> shared.computeIfAbsent(label(cells, column, line), name -> name))
                .orElse(""));
    }

    private static String label(Cells cells, TableColumn column, long line) {
        if (column.index >= cells.size() || cells.length(column.index) == 0) {
            throw new InvalidInputException("line " + line + ", " + column + ": the label is missing");
        }
        return TextRows.requireDecoded(cells.get(column.index), line);
    }

    /** All rows, which outlive this collector. */
    Samples finish(Shape shape) {
        return StoredArray.of(narrow ? "<f4" : "<f8", labels.size(), shape, sink.finish());
    }

    @Override
    public void close() {
        sink.close();
    }
}
