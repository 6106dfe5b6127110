package dev.sarm.spi;

import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;

/**
 * Compressed sparse rows in a device's memory, unchecked. Within a row, the columns rise.
 *
 * @param starts ints: where each row begins in the indices and values, and last their length
 * @param indices ints: the column of each value
 */
public record SparseView(int rows, int columns, int nonZeros, Memory starts, Memory indices, Memory values) {
    /** New memory, which the caller must {@link #free}. */
    public static SparseView allocate(Device device, int rows, int columns, int nonZeros) {
        int room = Math.max(1, nonZeros);
        return Owners.handOver(
                device.allocate(Element.INT, rows + 1),
                device::free,
                starts -> Owners.handOver(
                        device.allocate(Element.INT, room),
                        device::free,
                        indices -> new SparseView(
                                rows, columns, nonZeros, starts, indices, device.allocate(Element.VALUE, room))));
    }

    /** A copy of the rows of one or more matrices of equal width, which the caller must {@link #free}. */
    public static SparseView upload(Device device, List<SparseMatrix> parts) {
        int[] firstRows = new int[parts.size() + 1];
        int[] firstValues = new int[parts.size() + 1];
        for (int part = 0; part < parts.size(); part++) {
            firstRows[part + 1] = firstRows[part] + parts.get(part).rows();
            firstValues[part + 1] =
                    Math.addExact(firstValues[part], parts.get(part).nonZeros());
        }
        SparseView whole =
                allocate(device, firstRows[parts.size()], parts.get(0).columns(), firstValues[parts.size()]);
        return Owners.handOver(whole, view -> view.free(device), view -> {
            ThreadBudget.run(
                    device.threads(),
                    parts.size(),
                    part -> view.write(device, parts.get(part), firstRows[part], firstValues[part]));
            return view;
        });
    }

    /** Writes some rows, with their ends. The first row starts at 0, as new memory says. */
    public void write(Device device, SparseMatrix part, int firstRow, int firstValue) {
        int[] ends = new int[part.rows()];
        Arrays.setAll(ends, row -> firstValue + part.start(row + 1));
        if (ends.length > 0) {
            device.upload(IntBuffer.wrap(ends), View.dense(starts.plus(firstRow + 1), 1, ends.length));
        }
        if (part.nonZeros() > 0) {
            device.upload(part.indices(), View.dense(indices.plus(firstValue), 1, part.nonZeros()));
            device.upload(part.values().values(), View.dense(values.plus(firstValue), 1, part.nonZeros()));
        }
    }

    /** The starts of so many rows, and the end of the last. */
    public int[] downloadStarts(Device device, int count) {
        return downloadInts(device, starts, count + 1);
    }

    /** The first so many rows, in the device's precision. */
    public SparseMatrix download(Device device, DType dtype, int count) {
        int[] bounds = downloadStarts(device, count);
        int length = bounds[count];
        Tensor stored = Tensor.build(dtype, Shape.of(length), target -> {
            if (length > 0) {
                device.download(View.dense(values, 1, length), target);
            }
        });
        return SparseMatrix.of(columns, bounds, downloadInts(device, indices, length), stored);
    }

    private static int[] downloadInts(Device device, Memory source, int count) {
        int[] ints = new int[count];
        if (count > 0) {
            device.download(View.dense(source, 1, count), IntBuffer.wrap(ints));
        }
        return ints;
    }

    public void free(Device device) {
        List.of(starts, indices, values).forEach(device::free);
    }
}
