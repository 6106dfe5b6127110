package dev.sarm.learn.layer;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.support.Rows;
import dev.sarm.ops.Product;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Patches as rows, with where they came from.
 *
 * @param places for each row, a number for its position in its image
 * @param classes for each row, the class of its image
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never handed out of this package.
record PatchSample(Matrix rows, int[] places, int[] classes) {
    /** The same patches in other coordinates: rows × projectionᵀ. */
    PatchSample projected(Workspace scope, Matrix projection) {
        return new PatchSample(scope.multiply(Product.A_BT, rows, projection), places, classes);
    }

    /** Drops nearly flat patches, whose directions are mostly noise, unless there are no others. */
    PatchSample withoutFlat(Workspace scope) {
        double[] norms = Rows.norms(scope, rows);
        double least = 0.3 * Arrays.stream(norms).average().orElseThrow();
        int[] kept =
                IntStream.range(0, norms.length).filter(i -> norms[i] > least).toArray();
        return kept.length == 0
                ? this
                : new PatchSample(
                        scope.select(rows, kept),
                        Arrays.stream(kept).map(i -> places[i]).toArray(),
                        Arrays.stream(kept).map(i -> classes[i]).toArray());
    }

    /** Subtracts each patch's own mean, in place. */
    PatchSample centred(Workspace scope) {
        Rows.centerEach(scope, rows);
        return this;
    }

    /** Each channel of each patch as a patch of its own. */
    PatchSample byChannel(Workspace scope, int channels) {
        int count = rows.rows();
        int pixels = rows.columns() / channels;
        Matrix planes = scope.zeros(channels, count * pixels);
        scope.transpose(rows.reshape(count * pixels, channels), planes);
        return new PatchSample(
                planes.reshape(channels * count, pixels),
                IntStream.range(0, channels * count)
                        .map(i -> places[i % count] * channels + i / count)
                        .toArray(),
                IntStream.range(0, channels * count)
                        .map(i -> classes[i % count])
                        .toArray());
    }
}
