package dev.sarm.cpu;

import dev.sarm.ops.GroupFilter;
import dev.sarm.ops.PatchSearch;
import dev.sarm.spi.Counts;
import dev.sarm.spi.Memory;
import dev.sarm.spi.Operation;
import dev.sarm.spi.View;
import java.nio.IntBuffer;
import java.util.List;

/** Matches and filters groups of patches, one at a time, in copies that are padded as {@link GroupKernels} needs. */
record CpuGroups(CpuParts parts) {
    void match(Operation.MatchPatches operation) {
        PatchSearch search = operation.search();
        int[] references = operation.references();
        try (Allocations memory = new Allocations(parts)) {
            View guide = paddedCopy(operation.guide(), memory);
            View distances = memory.matrix(
                    Counts.roundUp(search.span(guide.rows()), 2),
                    Counts.roundUp(search.span(guide.columns()), 2 * lanes()));
            int[] groups = operation.groups();
            Memory corners = memory.ints(groups.length);
            for (int group = 0; group < references.length; group++) {
                parts.groups().match(search, guide, references[group], distances, corners.plus(group * search.count()));
            }
            parts.read(View.dense(corners, 1, groups.length), IntBuffer.wrap(groups));
        }
    }

    void filter(Operation.FilterGroups operation) {
        try (Allocations memory = new Allocations(parts)) {
            View pilot = paddedCopy(operation.pilot(), memory);
            View noisy = paddedCopy(operation.noisy(), memory);
            View sums = paddedPlane(operation.sums(), memory);
            Memory corners = memory.copyOf(operation.groups());
            Group group = new Group(operation.filter(), memory);
            double[] variances = operation.variances();
            for (int index = 0; index < variances.length; index++) {
                group.filter(corners.plus(index * operation.filter().count()), variances[index], pilot, noisy, sums);
            }
            parts.elements().addScaled(1, sums, 1, operation.sums());
        }
    }

    private int lanes() {
        return parts.tiles().lanes();
    }

    private View paddedPlane(View like, Allocations memory) {
        Memory start = memory.zeros(like.rows() + 1 + Math.ceilDiv(2 * lanes(), like.columns()), like.columns());
        return View.dense(start, like.rows(), like.columns());
    }

    private View paddedCopy(View plane, Allocations memory) {
        View copy = paddedPlane(plane, memory);
        parts.elements().addScaled(1, plane, 0, copy);
        return copy;
    }

    /** The matrices of {@link GroupFilter}'s formula. */
    private final class Group {
        private final GroupFilter filter;
        private final View window;
        private final View covariance;
        private final View x;
        private final View z;
        private final View a;
        private final View g;
        private final View spare;
        private final Memory mean;
        private final Memory pivots;

        Group(GroupFilter filter, Allocations memory) {
            this.filter = filter;
            int side = filter.side();
            int area = filter.area();
            window = memory.matrix(side, side + lanes()).columns(0, side);
            parts.write(filter.window().values(), window);
            covariance = padded(area, memory);
            View diagonal = new View(covariance.start(), covariance.rows(), 1, covariance.stride() + 1);
            parts.elements().fill(1, diagonal);
            filter.covariance().ifPresent(given -> parts.write(given.values(), covariance.block(0, area, 0, area)));
            x = padded(filter.count(), memory);
            z = padded(filter.count(), memory);
            spare = padded(filter.count(), memory);
            a = padded(area, memory);
            g = filter.covariance().isPresent() ? padded(area, memory) : a;
            mean = memory.zeros(a.stride());
            pivots = memory.zeros(a.rows(), GroupKernels.BLOCK);
        }

        private View padded(int rows, Allocations memory) {
            int columns = Counts.roundUp(filter.area(), Math.max(GroupKernels.BLOCK, lanes()));
            return memory.matrix(Counts.roundUp(rows, GroupKernels.BLOCK), columns + lanes())
                    .columns(0, columns);
        }

        void filter(Memory corners, double variance, View pilot, View noisy, View sums) {
            GroupKernels kernels = parts.groups();
            int count = filter.count();
            View patches = x.rows(0, count);
            kernels.cut(pilot, filter.side(), corners, patches, mean);
            kernels.cut(noisy, filter.side(), corners, z.rows(0, count), mean);
            kernels.multiply(true, 1 / (count * variance), patches, patches, 1, covariance, a);
            kernels.invert(GroupFilter.RIDGE, filter.area(), a, pivots);
            if (filter.covariance().isPresent()) {
                kernels.multiply(false, 1, a, covariance.rows(0, filter.area()), 0, covariance, g);
            }
            // Horner's rule, back and forth between two matrices.
            List<Double> gain = filter.gain();
            View shares = g.rows(0, filter.area());
            View sum = z;
            double factor = gain.getLast();
            for (int power = gain.size() - 2; power >= 0; power--) {
                View next = power % 2 == 0 ? x : spare;
                kernels.multiply(false, factor, sum, shares, gain.get(power), z, next);
                sum = next;
                factor = 1;
            }
            kernels.paste(patches, mean, window, corners, sums);
        }
    }
}
