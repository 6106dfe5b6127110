package dev.sarm.io;

import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.List;

/**
 * What a data file holds.
 *
 * @param labels are read only when asked for, and then name what is wrong if there are none
 */
record Contents(Samples samples, Reading.Step<Labels> labels) {
    /** Samples with their columns' names. */
    static Samples named(Samples rows, List<String> columns) {
        return new Samples() {
            @Override
            public int count() {
                return rows.count();
            }

            @Override
            public Shape shape() {
                return rows.shape();
            }

            @Override
            public Tensor read(int[] positions) {
                return rows.read(positions);
            }

            @Override
            public InputForm form() {
                return new InputForm(shape(), columns, InputForm.USUAL_WHITE);
            }
        };
    }
}
