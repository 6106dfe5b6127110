package dev.sarm.io.table;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.array.StoredArray;
import dev.sarm.io.support.ByteSink;
import dev.sarm.io.support.LabelNames;
import dev.sarm.io.support.Purpose;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Shape;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** Collects a table's rows, for one reading of its columns. A category is kept as a number of its own, and a gap as NaN. */
final class TableValues implements AutoCloseable {
    final ColumnRoles roles;
    final List<String> labels = new ArrayList<>();
    final List<String> identifiers = new ArrayList<>();
    final List<ColumnTally> tallies;

    /** The lines that have no label. */
    final List<Long> skipped = new ArrayList<>();

    private final int[] positions;
    private final int leastFields;
    private final Optional<TableColumn> labelColumn;
    private final Optional<TableColumn> identifier;
    private final char mark;
    private final boolean narrow;
    private final ByteBuffer row;
    private final Map<String, String> shared = new HashMap<>();
    private final ByteSink sink = new ByteSink();
    private int count;
    private long lastLine;

    /** @param ragged whether a row may end before its last feature */
    TableValues(ColumnRoles roles, Purpose purpose, char mark, boolean ragged) {
        this.roles = roles;
        this.mark = mark;
        labelColumn = roles.labels().filter(column -> purpose == Purpose.LABELS_WITHIN);
        identifier = roles.identifier().filter(column -> purpose == Purpose.LABELS_APART);
        tallies = roles.features().stream()
                .map(column -> new ColumnTally(column, roles.categorical().contains(column)))
                .toList();
        positions = roles.features().stream().mapToInt(column -> column.index).toArray();
        leastFields = 1
                + Math.max(
                        ragged ? 0 : Arrays.stream(positions).max().orElseThrow(),
                        labelColumn.map(column -> column.index).orElse(0));
        narrow = tallies.stream().allMatch(tally -> tally.isCategorical || tally.column.isSmallWholeNumbers());
        row = ByteBuffer.allocate(positions.length * (narrow ? Float.BYTES : Double.BYTES))
                .order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Equal for two collectors that would collect the same. */
    List<Object> reading() {
        return List.of(
                tallies.stream()
                        .map(tally -> tally.isCategorical ? -1 - tally.column.index : tally.column.index)
                        .toList(),
                mark,
                narrow,
                labelColumn.map(column -> column.index),
                identifier.map(column -> column.index));
    }

    void add(long line, Cells cells) {
        require(
                cells.fields() >= leastFields,
                "line %s has only %s of the table's %s columns",
                line,
                cells.fields(),
                leastFields);
        if (labelColumn.isPresent()) {
            String label = cells.text(labelColumn.get().index);
            if (LabelNames.isMissing(label)) {
                skipped.add(line);
                return;
            }
            labels.add(shared.computeIfAbsent(TextRows.requireDecoded(label, line), name -> name));
        }
        identifier.ifPresent(column -> identifiers.add(cells.text(column.index)));
        for (int feature = 0; feature < positions.length; feature++) {
            double value = tallies.get(feature).add(cells, line, mark);
            if (narrow) {
                row.putFloat(feature * Float.BYTES, (float) value);
            } else {
                row.putDouble(feature * Double.BYTES, value);
            }
        }
        sink.write(row.array());
        count++;
        lastLine = line;
    }

    /** The last line, if its numbers are the totals of the rows above. */
    OptionalLong lineOfTotals() {
        List<ColumnTally> telling =
                tallies.stream().filter(ColumnTally::endsInNumber).toList();
        return (!telling.isEmpty() && telling.stream().allMatch(ColumnTally::endsInTotal))
                ? OptionalLong.of(lastLine)
                : OptionalLong.empty();
    }

    /** All rows, which outlive this collector. */
    Samples finish() {
        require(count > 0, skipped.isEmpty() ? TableLayout.NO_ROWS : "no row has a label");
        return StoredArray.of(narrow ? "<f4" : "<f8", count, Shape.of(positions.length), sink.finish());
    }

    @Override
    public void close() {
        sink.close();
    }
}
