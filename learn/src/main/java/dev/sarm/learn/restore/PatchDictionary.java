package dev.sarm.learn.restore;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Progress;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.dictionary.OnlineLearner;
import dev.sarm.learn.dictionary.Start;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.support.Rows;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Random;

/** The dictionary that inpainting learns from a picture's own patches. */
final class PatchDictionary {
    private PatchDictionary() {}

    /** Online learning from an overcomplete DCT. With too few patches to learn from, that DCT. */
    static Matrix learn(
            Workspace workspace,
            Planes image,
            int atoms,
            Tensor patches,
            Omp pursuit,
            int rounds,
            int batch,
            Random random,
            Progress progress) {
        int area = image.side * image.side;
        Matrix cosines = workspace.upload(Start.cosines(atoms, Shape.of(image.values.length * image.side, image.side)));
        Rows.centerEach(workspace, cosines.reshape(atoms * image.values.length, area));
        if (patches.shape().extent(0) < 2 * atoms) {
            return cosines;
        }
        return OnlineLearner.builder()
                .coder(pursuit)
                .start(Start.from(Dictionary.of(workspace.download(cosines))))
                .batchSize(batch)
                .rounds(rounds)
                .seed(random.nextLong())
                .build()
                .fit(Features.of(workspace, patches, progress))
                .upload(workspace);
    }
}
