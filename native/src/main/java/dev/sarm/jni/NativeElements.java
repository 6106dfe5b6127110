package dev.sarm.jni;

import static dev.sarm.jni.NativeMemory.address;

import dev.sarm.cpu.ElementKernels;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Reduction;
import dev.sarm.ops.Unary;
import dev.sarm.spi.Memory;
import dev.sarm.spi.View;

/** Passes element-wise operations to C++. */
@SuppressWarnings("EnumOrdinal") // The C++ enums have the same order, which the conformance suite checks.
record NativeElements(CppKernels.Table cpp) implements ElementKernels {
    @Override
    public void fill(double value, View out) {
        cpp.fill(out.rows(), out.columns(), value, address(out), out.stride());
    }

    @Override
    public void map(Unary function, View in, View out) {
        cpp.map(function.ordinal(), out.rows(), out.columns(), address(in), in.stride(), address(out), out.stride());
    }

    @Override
    public void zip(Binary function, View a, View b, View out) {
        cpp.zip(
                function.ordinal(),
                out.rows(),
                out.columns(),
                address(a),
                a.stride(),
                address(b),
                b.stride(),
                b.columns() == 1,
                address(out),
                out.stride());
    }

    @Override
    public void addScaled(double alpha, View a, double beta, View out) {
        cpp.addScaled(out.rows(), out.columns(), alpha, address(a), a.stride(), beta, address(out), out.stride());
    }

    @Override
    public void transpose(View in, View out) {
        cpp.transpose(in.rows(), in.columns(), address(in), in.stride(), address(out), out.stride());
    }

    @Override
    public void addSpectralProduct(boolean conjugate, View a, View b, View out) {
        cpp.addSpectralProduct(
                conjugate,
                a.rows(),
                a.columns(),
                address(a),
                a.stride(),
                address(b),
                b.stride(),
                address(out),
                out.stride());
    }

    @Override
    public void reduceRows(Reduction function, View in, View out) {
        cpp.reduceRows(
                function.ordinal(), in.rows(), in.columns(), address(in), in.stride(), address(out), out.stride());
    }

    @Override
    public void quantize(View in, View low, View inverseStep, Memory bytes) {
        cpp.quantize(
                in.rows(), in.columns(), address(in), in.stride(), address(low), address(inverseStep), address(bytes));
    }

    @Override
    public void dequantize(Memory bytes, View low, View step, View out) {
        cpp.dequantize(
                out.rows(), out.columns(), address(bytes), address(low), address(step), address(out), out.stride());
    }
}
