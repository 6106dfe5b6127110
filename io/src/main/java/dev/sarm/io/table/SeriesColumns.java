package dev.sarm.io.table;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.DataReader;
import dev.sarm.learn.data.Column;
import dev.sarm.learn.data.InputForm;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The roles in a table with a series in each row, where no model fixes the number of steps. */
final class SeriesColumns {
    private SeriesColumns() {}

    /** Whether the reader's rows are series that may end anywhere. */
    static boolean apply(DataReader reader) {
        return reader.readsSeries()
                && reader.like().stream().allMatch(model -> model.steps() == InputForm.Steps.VARYING);
    }

    /**
     * @param left the columns that were neither named as the labels nor ignored
     * @param known the columns of a model's training table, if there is one
     */
    static ColumnRoles of(
            List<TableColumn> all,
            List<TableColumn> left,
            List<Column> known,
            Optional<TableColumn> named,
            boolean seeksLabels) {
        List<TableColumn> steps = new ArrayList<>(left);
        steps.removeAll(remembered(all, known, Column.Role.UNUSED).toList());
        // Any step may look like a row number by chance, but only a header or text shows that it is one.
        Optional<TableColumn> identifier = steps.stream()
                .limit(2)
                .filter(column -> column.identifiesRows()
                        && (column.isText() || !all.getLast().name().isEmpty()))
                .filter(column -> !LabelColumn.WORDS.contains(column.key()))
                .findFirst();
        identifier.ifPresent(steps::remove);
        require(!steps.isEmpty(), "the table has no column of steps");
        Optional<TableColumn> labels = named.or(
                        () -> remembered(all, known, Column.Role.LABELS).findFirst())
                .or(() -> seeksLabels ? Optional.of(labels(steps, all.size())) : Optional.empty());
        labels.ifPresent(steps::remove);
        List<TableColumn> table = new ArrayList<>(all);
        while (!steps.isEmpty() && steps.getLast().isEmpty()) {
            table.remove(steps.removeLast());
        }
        require(!steps.isEmpty(), "the table has no column of steps");
        return new ColumnRoles(table, steps, Set.of(), labels, identifier);
    }

    /** The only candidate, or else the first column, as in the UCR archive. */
    private static TableColumn labels(List<TableColumn> columns, int width) {
        List<TableColumn> candidates = LabelColumn.candidates(columns);
        return (candidates.size() != 1 && holdsCodes(columns.getFirst()))
                ? columns.getFirst()
                : LabelColumn.only(candidates, width);
    }

    private static boolean holdsCodes(TableColumn column) {
        return column.isText() || column.isWholeNumbers();
    }

    /**
     * The columns that had a role in the training table: by name, or by their distance from the end that they were
     * nearer to. A step that is taken for one of them by mistake only makes its series one shorter.
     */
    private static Stream<TableColumn> remembered(List<TableColumn> all, List<Column> known, Column.Role role) {
        boolean hasHeader = all.stream().anyMatch(column -> !column.name().isEmpty());
        return IntStream.range(0, known.size())
                .filter(at -> known.get(at).role() == role)
                .boxed()
                .flatMap(at -> {
                    String key = TableLayout.key(known.get(at).name());
                    int place = 2 * at < known.size() ? at : at + all.size() - known.size();
                    Predicate<TableColumn> same = (hasHeader && !key.isEmpty())
                            ? column -> column.key().equals(key)
                            : column -> column.index == place && holdsCodes(column);
                    return all.stream().filter(same);
                });
    }
}
