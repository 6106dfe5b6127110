package dev.sarm.io.table;

import java.util.List;

/**
 * A row of text that outlives the reading.
 *
 * @param cells without empty ones at the end
 * @param fields how many it had with them
 */
record TableRow(long line, List<String> cells, int fields) {
    static TableRow of(long line, Cells cells) {
        return new TableRow(line, List.copyOf(cells), cells.fields());
    }

    String cell(int column) {
        return column < cells.size() ? cells.get(column) : "";
    }
}
