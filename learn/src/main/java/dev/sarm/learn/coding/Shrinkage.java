package dev.sarm.learn.coding;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.ops.Binary;
import dev.sarm.ops.CodingProblem;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * The non-linear half of an {@link Arm}'s step.
 *
 * @param lambdas one, or one for each atom
 * @param slopes none, one, or one for each atom
 * @param keep how many of the largest values survive, or 0 for all
 */
record Shrinkage(List<Double> lambdas, boolean signed, List<Double> slopes, int keep) {
    Shrinkage {
        require(!lambdas.isEmpty(), "an ARM needs a lambda");
        lambdas.forEach(lambda -> CodingProblem.requireNonNegative("lambda", lambda));
        slopes.forEach(slope -> require(slope >= 0 && slope <= 1, "a slope must be from 0 to 1, not %s", slope));
        require(
                slopes.isEmpty() || (!signed && keep == 0),
                "a leaky ARM can neither be signed nor keep only its largest values");
    }

    void requireFits(int atoms) {
        require(
                lambdas.size() == 1 || lambdas.size() == atoms,
                "%s atoms need one lambda or one each, not %s",
                atoms,
                lambdas.size());
        require(
                slopes.size() <= 1 || slopes.size() == atoms,
                "%s atoms need one slope or one each, not %s",
                atoms,
                slopes.size());
    }

    Shrinkage scaled(double factor) {
        return new Shrinkage(lambdas.stream().map(lambda -> lambda * factor).toList(), signed, slopes, keep);
    }

    /** The same zeros, with no leak to hide them. */
    Shrinkage withoutLeak() {
        return new Shrinkage(lambdas, signed, List.of(), keep);
    }

    /** The shrinkage with its thresholds λ · step resident. */
    Prepared prepare(Workspace workspace, int atoms, double step) {
        requireFits(atoms);
        double most = workspace.dtype() == DType.FLOAT32 ? Float.MAX_VALUE / 4 : Double.MAX_VALUE / 4;
        double[] thresholds = perAtom(lambdas, atoms)
                .map(lambda -> Math.min(most, lambda * step))
                .toArray();
        double[] below = perAtom(slopes.isEmpty() ? List.of(signed ? 1.0 : 0.0) : slopes, atoms)
                .toArray();
        Matrix table = workspace.upload(Tensor.table(
                3,
                atoms,
                (row, atom) -> row == 2 ? below[atom] : row == 1 && signed ? -thresholds[atom] : thresholds[atom]));
        return new Prepared(workspace, this, table);
    }

    private static DoubleStream perAtom(List<Double> values, int atoms) {
        return IntStream.range(0, atoms).mapToDouble(atom -> values.get(atom % values.size()));
    }

    /** With its table for {@link SparseOperations#shrink} resident. */
    record Prepared(Workspace workspace, Shrinkage form, Matrix thresholds) {
        /** Takes the threshold off the input's share of every step, where the form allows, so that it is done once. */
        void offset(Matrix drive) {
            if (!form.signed) {
                workspace.zip(Binary.SUBTRACT, drive, thresholds.row(0), drive);
            }
        }

        /** out = shrink(values), for values that have had their {@link #offset}. */
        void apply(Matrix values, Matrix out) {
            if (form.signed) {
                workspace.zip(Binary.MIN, values, thresholds.row(0), out);
                workspace.zip(Binary.MAX, out, thresholds.row(1), out);
                workspace.zip(Binary.SUBTRACT, values, out, out);
            } else if (form.slopes.isEmpty()) {
                workspace.zip(Binary.MAX, values, thresholds.row(2), out);
            } else {
                workspace.zip(Binary.MULTIPLY, values, thresholds.row(2), out);
                workspace.zip(Binary.MAX, values, out, out);
            }
            keepLargest(out);
        }

        /** codes = shrink(drive + lateral) in one operation, which needs no offset. */
        void applyToSum(Matrix drive, Optional<Matrix> lateral, Matrix codes) {
            workspace.sparse().shrink(thresholds, drive, lateral, codes);
            keepLargest(codes);
        }

        private void keepLargest(Matrix codes) {
            if (form.keep > 0) {
                workspace.sparse().keepLargest(form.keep, codes);
            }
        }
    }
}
