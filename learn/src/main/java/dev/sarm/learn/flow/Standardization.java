package dev.sarm.learn.flow;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Traced;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.formula.Term;
import dev.sarm.ops.Binary;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.nio.DoubleBuffer;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** (x − mean) ∘ factors, where both are rows. */
public record Standardization(Shape output, Tensor mean, Optional<Tensor> factors) implements Node {
    /** Up to this ratio of a mean to its deviation, float32 keeps four digits of the result. */
    private static final double FLOAT32_RANGE = 1024;

    @Override
    public Term formula(Term rows) {
        Term centred = rows.stored()
                .filter(_ -> drownsInFloat32())
                .map(stored ->
                        stored.minus(Term.exactly(mean.as(DType.FLOAT64))).asFloats())
                .orElseGet(() -> rows.minus(Term.of(mean)));
        return factors.map(row -> centred.times(Term.of(row))).orElse(centred);
    }

    private boolean drownsInFloat32() {
        return factors.stream()
                .anyMatch(row -> IntStream.range(0, output.size())
                        .anyMatch(at -> Math.abs(mean.get(0, at) * row.get(0, at)) > FLOAT32_RANGE));
    }

    @Override
    public Transform prepare(Workspace workspace) {
        Matrix residentMean = workspace.upload(mean);
        Consumer<Matrix> scale = scaling(workspace);
        Transform transform = (in, out) -> {
            workspace.zip(Binary.SUBTRACT, in, residentMean, out);
            scale.accept(out);
        };
        double[] exactMean = mean.toDoubleArray();
        return new Intake(transform, (samples, positions, out) -> {
            Tensor stored = samples.readFinite(positions);
            if (stored.dtype().bytes() > workspace.dtype().bytes()) {
                workspace.upload(centred(stored, exactMean), out);
                scale.accept(out);
            } else {
                workspace.upload(stored, out);
                transform.apply(out, out);
            }
        });
    }

    private Consumer<Matrix> scaling(Workspace workspace) {
        Optional<Matrix> resident = factors.map(workspace::upload);
        return rows -> resident.ifPresent(row -> workspace.zip(Binary.MULTIPLY, rows, row, rows));
    }

    /** Before the values are rounded to the workspace's precision, so that a large offset takes none of their digits. */
    private static DoubleBuffer centred(Tensor rows, double[] mean) {
        double[] values = rows.toDoubleArray();
        for (int start = 0; start < values.length; start += mean.length) {
            for (int i = 0; i < mean.length; i++) {
                values[start + i] -= mean[i];
            }
        }
        return DoubleBuffer.wrap(values);
    }

    @Override
    public Optional<Step> step(Workspace workspace) {
        Transform forward = prepare(workspace);
        Consumer<Matrix> scale = scaling(workspace);
        return Optional.of((scope, in) -> {
            Matrix out = scope.zeros(in.rows(), in.columns());
            forward.apply(in, out);
            return Traced.of(out, gradient -> {
                scale.accept(gradient);
                return gradient;
            });
        });
    }
}
