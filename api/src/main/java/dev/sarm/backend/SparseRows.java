package dev.sarm.backend;

import dev.sarm.spi.Device;
import dev.sarm.spi.SparseView;

/** An immutable sparse matrix that lives in a {@link Workspace}, such as the codes of some signals. */
public final class SparseRows extends Resident {
    final SparseView view;

    SparseRows(Device device, Arena.Owned<SparseView> memory) {
        super(device, memory.resource());
        view = memory.value();
    }

    public int rows() {
        return view.rows();
    }

    public int columns() {
        return view.columns();
    }

    /** The number of stored values. */
    public int nonZeros() {
        return view.nonZeros();
    }
}
