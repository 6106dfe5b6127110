package dev.sarm.spi;

import dev.sarm.ops.AtomConstraint;
import dev.sarm.ops.CodingProblem;
import dev.sarm.ops.Convolution;
import dev.sarm.ops.FilterBank;
import dev.sarm.ops.GroupFilter;
import dev.sarm.ops.PatchSearch;
import dev.sarm.ops.Product;
import dev.sarm.tensor.Shape;
import java.util.Optional;

/**
 * Something that a device may fuse into one kernel. Each has a reference that is composed from the primitives, which
 * runs on a device that {@link Fusions offers} none. The method of {@code Workspace} that is named gives its formula.
 *
 * @param <K> the kind of kernel
 */
public sealed interface Operation<K extends Kernel> {
    /** {@code prepare}. */
    record Convolve(Convolution convolution) implements Operation<Kernel.OnRows> {}

    /** {@code prepareProduct}, whose kernel adds to its output. */
    record MultiplyBy(View weights) implements Operation<Kernel.OnRows> {}

    /** {@code gemmEach}. Each view has a row for every product, perhaps through a stride of 0. */
    record GemmEach(Product product, int depth, View a, View b, View c) implements Operation<Kernel.Once> {}

    /** {@code syrk}. */
    record Syrk(double alpha, View a, double beta, View c) implements Operation<Kernel.Once> {}

    /** {@code sparse().prepare}. */
    record Encode(CodingProblem problem, View dictionary, long expectedSignals) implements Operation<Kernel.Coder> {}

    /** {@code sparse().shrink}. */
    record Shrink(View thresholds, View drive, Optional<View> lateral, View codes) implements Operation<Kernel.Once> {}

    /** {@code sparse().keepLargest}. */
    record KeepLargest(int count, View rows) implements Operation<Kernel.Once> {}

    /** {@code sparse().addProduct} of three dense matrices. Offer it only if skipping zeros can beat a dense product. */
    record AddSkippingZeros(View a, View b, View c) implements Operation<Kernel.Once> {}

    /** {@code sparse().transposed}. The output has room for all values. */
    record TransposeSparse(SparseView in, SparseView out) implements Operation<Kernel.Once> {}

    /** {@code sparse().addGram}. */
    record AddSparseGram(double scale, SparseView users, SparseView codes, View c) implements Operation<Kernel.Once> {}

    /** {@code sparse().refitAtoms}. */
    record RefitAtoms(SparseView users, View residuals, View atoms, AtomConstraint constraint)
            implements Operation<Kernel.Once> {}

    /** {@code sparse().descendAtoms}, which hands over a few atoms at a time. */
    record DescendAtoms(View codeGram, View codeSignals, View atoms, AtomConstraint constraint)
            implements Operation<Kernel.Once> {}

    /**
     * The sweeps of {@code sparse().descendCodes}. For each row j in turn, users_j ← max(0, drive_j + lateral_j · users).
     */
    record DescendCodes(View lateral, View drive, int sweeps, View users) implements Operation<Kernel.Once> {}

    /** {@code convolutional().prepareStep}. */
    record StepCodes(FilterBank bank) implements Operation<Kernel.OnCodes> {}

    /** {@code convolutional().filterGradient}. */
    record FilterGradient(FilterBank bank, View codes, View canvases, View out) implements Operation<Kernel.Once> {}

    /** {@code groups().match}, which fills in the groups. */
    @SuppressWarnings("ArrayRecordComponent") // Operations are never compared.
    record MatchPatches(PatchSearch search, View guide, int[] references, int[] groups)
            implements Operation<Kernel.Once> {}

    /** {@code groups().filter}. */
    @SuppressWarnings("ArrayRecordComponent")
    record FilterGroups(GroupFilter filter, int[] groups, double[] variances, View pilot, View noisy, View sums)
            implements Operation<Kernel.Once> {}

    /**
     * {@code FrequencySolve.advance}.
     *
     * @param canvas (height, width, channels), with a depth first for volumes
     * @param inverse a spectrum for each entry of the channels × channels matrices, row by row
     */
    record AdvanceSolve(Shape canvas, View inverse, double rho, View residuals, View multipliers, View drive)
            implements Operation<Kernel.Once> {}
}
