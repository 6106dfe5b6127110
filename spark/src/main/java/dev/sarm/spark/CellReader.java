package dev.sarm.spark;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.picture.PictureFitting;
import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Turns a cell into a sample: a vector as it is, and the bytes of a picture file decoded to the sample's form. */
record CellReader(String column, List<Integer> extents, double white) implements Serializable {
    CellReader(String column, InputForm form) {
        this(column, Arrays.stream(form.shape().extents()).boxed().toList(), form.white());
    }

    CellReader of(String otherColumn) {
        return new CellReader(otherColumn, extents, white);
    }

    static void requireReadable(StructType schema, String column) {
        DataType type = schema.apply(column).dataType();
        require(
                type.equals(SQLDataTypes.VectorType()) || type.equals(DataTypes.BinaryType),
                "column '%s' must hold vectors, or the bytes of picture files as the binaryFile source gives them, not %s",
                column,
                type.simpleString());
    }

    Shape shape() {
        return Shape.of(extents.stream().mapToInt(Integer::intValue).toArray());
    }

    Samples read(List<Row> rows, int index) {
        return Sample.stack(rows.stream().map(row -> read(row.get(index))).toList(), shape());
    }

    Sample read(@Nullable Object cell) {
        if (cell instanceof byte[] file) {
            try {
                return new Sample(
                        PictureFitting.decode(file, new InputForm(shape(), List.of(), white))
                                .toFloatArray(),
                        PictureFitting.aspectRatio(file));
            } catch (IOException unreadable) {
                throw new UncheckedIOException(unreadable);
            }
        }
        if (!(cell instanceof Vector vector)) {
            throw new InvalidInputException("column '" + column + "' has a null");
        }
        Shape shape = shape();
        require(
                vector.size() == shape.size(),
                "column '%s' has a vector of %s values, but samples are %s",
                column,
                vector.size(),
                shape);
        double[] values = vector.toArray();
        float[] sample = new float[values.length];
        Buffers.copy(DoubleBuffer.wrap(values), 0, FloatBuffer.wrap(sample), 0, sample.length);
        int bad = Buffers.firstNonFinite(FloatBuffer.wrap(sample), 0, sample.length);
        if (bad >= 0) {
            throw new InvalidInputException("column '" + column + "' has " + values[bad] + " at position " + bad
                    + " (counting from 0), which is not finite in float32");
        }
        return new Sample(sample, 0);
    }
}
