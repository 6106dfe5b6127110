package dev.sarm.learn.dictionary;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/** Dense codes that last from round to round. One part of them is resident, transposed, and the others wait on the heap. */
final class KeptCodes {
    private static final String CODES = "codes";

    private final Workspace workspace;
    private final Shape shape;
    private final Matrix users;
    private final Tensor[] parts;
    private int resident;

    /** Zeros of the shape (signals, atoms), or the codes of a checkpoint. */
    KeptCodes(Workspace workspace, Shape shape, int partRows, Optional<Checkpoint> from) {
        this.workspace = workspace;
        this.shape = shape;
        users = workspace.zeros(shape.extent(1), partRows);
        Tensor all = from.map(checkpoint -> checkpoint.weights().get(CODES, shape.extents()))
                .orElseGet(() -> Tensor.build(workspace.dtype(), shape, zeros -> {}));
        parts = new Tensor[Math.ceilDiv(shape.extent(0), partRows)];
        for (int part = 0; part < parts.length; part++) {
            parts[part] = all.rows(part * partRows, Math.min(partRows, shape.extent(0) - part * partRows));
        }
        fetch();
    }

    /** Lets the work change a part's transposed codes, and returns its result. */
    double update(int part, ToDoubleFunction<Matrix> work) {
        if (part != resident) {
            store();
            resident = part;
            fetch();
        }
        return work.applyAsDouble(used());
    }

    private Matrix used() {
        return users.columns(0, parts[resident].shape().extent(0));
    }

    private void fetch() {
        try (Workspace scope = workspace.scope()) {
            scope.transpose(scope.upload(parts[resident]), used());
        }
    }

    private void store() {
        try (Workspace scope = workspace.scope()) {
            Matrix rows = scope.zeros(used().columns(), users.rows());
            scope.transpose(used(), rows);
            parts[resident] = scope.download(rows);
        }
    }

    void saveTo(Map<String, Tensor> arrays) {
        store();
        arrays.put(CODES, Tensor.build(workspace.dtype(), shape, values -> {
            for (int part = 0; part < parts.length; part++) {
                Buffers.copy(
                        parts[part].values(),
                        0,
                        values,
                        part * users.rows() * users.columns(),
                        parts[part].shape().size());
            }
        }));
    }
}
