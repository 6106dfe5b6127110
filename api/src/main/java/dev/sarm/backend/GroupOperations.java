package dev.sarm.backend;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.ops.GroupFilter;
import dev.sarm.ops.PatchSearch;
import dev.sarm.spi.Operation;
import dev.sarm.tensor.Shape;
import java.util.Arrays;

/**
 * The operations of a {@link Workspace} on groups of similar patches. A matrix is one plane of a picture, and a patch is
 * named by its corner, the row-major index of its top left pixel. A call works on one thread, so give it a tile.
 */
public final class GroupOperations {
    private final Workspace workspace;
    private final Arena arena;

    GroupOperations(Workspace workspace, Arena arena) {
        this.workspace = workspace;
        this.arena = arena;
    }

    /**
     * For each reference in turn, the corners of its group in rising order: itself, and the other candidates at the least
     * Euclidean distances from it. Of equally distant ones, the first are taken.
     */
    public int[] match(PatchSearch search, Matrix guide, int[] references) {
        int[] checked = checkedCorners(references, search.side(), guide);
        require(
                search.count() <= search.span(guide.rows()) * search.span(guide.columns()),
                "a plane of %s has too few candidates for %s",
                guide,
                search);
        int[] groups = new int[Shape.of(checked.length, search.count()).size()];
        arena.run(
                new Operation.MatchPatches(search, guide.view, checked, groups),
                () -> new ComposedGroups(workspace).match(search, guide, checked, groups),
                guide);
        return groups;
    }

    /**
     * Filters each group of the noisy plane, and adds its patches to the sums where they came from.
     *
     * @param groups the corners of each group in turn
     * @param variances of the noise in each group
     */
    public void filter(GroupFilter filter, int[] groups, double[] variances, Matrix pilot, Matrix noisy, Matrix sums) {
        pilot.requireShape(sums.rows(), sums.columns());
        noisy.requireShape(sums.rows(), sums.columns());
        sums.requireApartFrom(pilot);
        sums.requireApartFrom(noisy);
        int[] corners = checkedCorners(groups, filter.side(), sums);
        require(
                corners.length == (long) variances.length * filter.count(),
                "%s corners are not %s groups of %s",
                corners.length,
                variances.length,
                filter.count());
        require(Arrays.stream(variances).allMatch(variance -> variance > 0), "the variances must be positive");
        arena.run(
                new Operation.FilterGroups(filter, corners, variances, pilot.view, noisy.view, sums.view),
                () -> new ComposedGroups(workspace).filter(filter, corners, variances, pilot, noisy, sums),
                pilot,
                noisy,
                sums);
    }

    private static int[] checkedCorners(int[] corners, int side, Matrix plane) {
        int width = plane.columns();
        require(
                corners.length > 0 && side <= Math.min(plane.rows(), width),
                "there are no patches of side %s in a plane of %s",
                side,
                plane);
        int[] copy = corners.clone();
        int end = (plane.rows() - side + 1) * width;
        for (int corner : copy) {
            if (corner < 0 || corner >= end || corner % width > width - side) {
                throw new IndexOutOfBoundsException("the patch at " + corner + " leaves a plane of " + plane);
            }
        }
        return copy;
    }
}
