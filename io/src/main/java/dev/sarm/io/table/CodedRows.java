package dev.sarm.io.table;

import dev.sarm.learn.data.Column;
import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** A table's rows as features: each gap is filled, and each category becomes a 1 among zeros. */
final class CodedRows implements Samples {
    private final Samples stored;
    private final InputForm form;
    private final List<Column> codings;

    /** For each column, the place among its categories of each stored number. */
    private final int[][] places;

    private final boolean changesNothing;

    /** @param codings none to leave the values as they are, with NaN in the gaps */
    CodedRows(Samples stored, InputForm form, List<Column> codings, List<ColumnTally> tallies) {
        this.stored = stored;
        this.form = form;
        this.codings = codings;
        places = IntStream.range(0, codings.size())
                .mapToObj(at -> tallies.get(at).placesIn(codings.get(at)))
                .toArray(int[][]::new);
        changesNothing =
                codings.stream().allMatch(column -> column.role() == Column.Role.NUMBERS && column.width() == 1)
                        && tallies.stream().allMatch(tally -> tally.gaps() == 0);
    }

    @Override
    public int count() {
        return stored.count();
    }

    @Override
    public Shape shape() {
        return form.shape();
    }

    @Override
    public InputForm form() {
        return form;
    }

    @Override
    public Tensor read(int[] positions) {
        Shape shape = shape().times(positions.length);
        if (changesNothing) {
            return stored.read(positions).reshape(shape.extents());
        }
        double[] values = stored.read(positions).toDoubleArray();
        return Tensor.build(DType.FLOAT64, shape, out -> code(values, ((DoubleBuffer) out).array()));
    }

    private void code(double[] values, double[] features) {
        for (int at = 0, next = 0; at < values.length; at++) {
            int column = at % codings.size();
            Column coding = codings.get(column);
            if (coding.role() == Column.Role.CATEGORIES) {
                int place = places[column][(int) values[at]];
                if (place >= 0) {
                    features[next + place] = 1;
                }
            } else if (Double.isNaN(values[at])) {
                features[next] = coding.fill().orElseThrow();
                Arrays.fill(features, next + 1, next + coding.width(), 1);
            } else {
                features[next] = values[at];
            }
            next += coding.width();
        }
    }
}
