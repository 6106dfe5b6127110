package dev.sarm.tensor;

import static dev.sarm.tensor.InvalidInputException.require;

import java.util.ArrayList;
import java.util.List;

/**
 * What a coder found: signals ≈ coefficients × dictionary.
 *
 * @param coefficients (signals, atoms)
 * @param stopReasons one for each signal
 */
public record SparseCodes(SparseMatrix coefficients, List<StopReason> stopReasons) {
    public SparseCodes {
        stopReasons = List.copyOf(stopReasons);
        require(stopReasons.size() == coefficients.rows(), "%s signals need as many stop reasons", coefficients.rows());
    }

    /** The codes of one or more batches, in order. */
    public static SparseCodes concat(List<SparseCodes> parts) {
        if (parts.size() == 1) {
            return parts.get(0);
        }
        List<StopReason> reasons = new ArrayList<>(
                parts.stream().mapToInt(part -> part.stopReasons.size()).sum());
        parts.forEach(part -> reasons.addAll(part.stopReasons));
        return new SparseCodes(
                SparseMatrix.concat(
                        parts.stream().map(SparseCodes::coefficients).toList()),
                reasons);
    }

    /** (signals, atoms), with its zeros. */
    public Tensor toDense() {
        return coefficients.toDense();
    }

    @Override
    public String toString() {
        return "codes in a " + coefficients;
    }
}
