package dev.sarm.bench;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.QuantizedMatrix;
import dev.sarm.backend.Workspace;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import org.openjdk.jmh.annotations.Param;

/** The other primitives, on 256 rows of 4096 values. */
public class PrimitiveBenchmark extends OnBackend {
    @Param({"zip", "norms", "quantize", "restore", "argMax", "syrk", "eigen", "fft"})
    String primitive;

    @Override
    Runnable prepare() {
        Matrix in = random(256, 4096);
        Matrix out = workspace.zeros(256, 4096);
        Matrix square = workspace.multiply(Product.A_BT, in, in);
        Matrix spectra = workspace.zeros(256, 64 * 33 * 2);
        QuantizedMatrix bytes = workspace.quantize(in);
        return switch (primitive) {
            case "zip" -> () -> workspace.zip(Binary.SUBTRACT, in, in.row(0), out);
            case "norms" -> () -> workspace.reduceRows(Reduction.NORM, in, out.columns(0, 1));
            case "quantize" ->
                () -> {
                    try (Workspace scope = workspace.scope()) {
                        scope.quantize(in);
                    }
                };
            case "restore" -> () -> bytes.restore(out);
            case "argMax" -> () -> workspace.argMax(in);
            case "syrk" -> () -> workspace.syrk(1, in.reshape(4096, 256), 0, square);
            case "eigen" -> () -> workspace.eigen(square, spectra.row(0).columns(0, 256), out.columns(0, 256));
            case "fft" -> () -> workspace.fft(64, 64, in, spectra);
            default -> throw new IllegalArgumentException("unknown primitive " + primitive);
        };
    }
}
