package dev.sarm.learn.atoms;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.SparseRows;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.AtomConstraint;
import dev.sarm.tensor.Tensor;
import java.util.BitSet;
import java.util.Map;

/** ZᵀZ and ZᵀX, from which the atoms can be fitted. Signals and codes count in a unit that keeps their squares in range. */
public record CodeSums(Workspace workspace, Matrix codeGram, Matrix codeSignals) {
    public static CodeSums zeros(Workspace workspace, int atoms, int dimension) {
        return new CodeSums(workspace, workspace.zeros(atoms, atoms), workspace.zeros(atoms, dimension));
    }

    /** Adds a batch, and returns the atoms that it uses. */
    public BitSet add(Coding batch, double unit) {
        Workspace scope = batch.scope();
        SparseRows users = batch.users();
        Matrix scaled = scope.zeros(batch.signals().rows(), codeSignals.columns());
        scope.addScaled(1 / unit, batch.signals(), 0, scaled);
        scope.sparse().addProduct(1 / unit, users, scaled, codeSignals);
        scope.sparse().addGram(1 / unit, users, batch.codes(), codeGram);
        return scope.sparse().occupiedRows(users);
    }

    public void fade(double kept) {
        workspace.addScaled(kept, codeGram, 0, codeGram);
        workspace.addScaled(kept, codeSignals, 0, codeSignals);
    }

    public void forget(int atom) {
        workspace.fill(0, codeSignals.row(atom));
        workspace.fill(0, codeGram.row(atom));
        workspace.fill(0, codeGram.columns(atom, 1));
    }

    /** One sweep, which moves each atom to its best place. */
    public void descend(Matrix atoms, AtomConstraint constraint) {
        workspace.sparse().descendAtoms(codeGram, codeSignals, atoms, constraint);
    }

    public void restore(Weights stored) {
        workspace.upload(stored.get("code_gram", codeGram.rows(), codeGram.rows()), codeGram);
        workspace.upload(stored.get("code_signals", codeGram.rows(), codeSignals.columns()), codeSignals);
    }

    public Map<String, Tensor> arrays() {
        return Map.of("code_gram", workspace.download(codeGram), "code_signals", workspace.download(codeSignals));
    }
}
