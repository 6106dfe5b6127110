package dev.sarm.jni;

import static dev.sarm.jni.NativeMemory.address;

import dev.sarm.cpu.GroupKernels;
import dev.sarm.ops.PatchSearch;
import dev.sarm.spi.Memory;
import dev.sarm.spi.View;

/** Passes the loops on a group of patches to C++. */
record NativeGroups(CppKernels.Table cpp) implements GroupKernels {
    @Override
    public void match(PatchSearch search, View guide, int reference, View distances, Memory corners) {
        cpp.matchPatches(
                search.side(),
                search.count(),
                search.span(guide.rows()),
                search.span(guide.columns()),
                address(guide),
                guide.columns(),
                reference,
                search.first(reference, guide.rows(), guide.columns()),
                address(distances),
                distances.stride(),
                address(corners));
    }

    @Override
    public void cut(View plane, int side, Memory corners, View patches, Memory mean) {
        cpp.cutPatches(
                address(plane),
                plane.stride(),
                side,
                address(corners),
                patches.rows(),
                patches.columns(),
                address(patches),
                patches.stride(),
                address(mean));
    }

    @Override
    public void multiply(boolean transposed, double alpha, View a, View b, double beta, View c, View out) {
        cpp.multiplyPadded(
                out.rows(),
                b.rows(),
                out.columns(),
                alpha,
                address(a),
                transposed ? 1 : a.stride(),
                transposed ? a.stride() : 1,
                address(b),
                beta,
                address(c),
                address(out),
                out.stride());
    }

    @Override
    public void invert(double ridge, int size, View a, Memory spare) {
        cpp.invertPadded(ridge, size, a.columns(), address(a), a.stride(), address(spare));
    }

    @Override
    public void paste(View patches, Memory mean, View window, Memory corners, View plane) {
        cpp.pastePatches(
                patches.rows(),
                address(patches),
                patches.stride(),
                address(mean),
                window.rows(),
                address(window),
                window.stride(),
                address(corners),
                address(plane),
                plane.stride());
    }
}
