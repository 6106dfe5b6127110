// Operations on each value alone. Those of dev.sarm.spi.Device have its meanings.
#pragma once

#include "common.cuh"

namespace sarm {

SARM_KERNEL fill(double value, View out) {
    writeEach(out, [=](int, int) { return static_cast<Real>(value); });
}

SARM_KERNEL map(Unary function, View in, View out) {
    const auto apply = [=](auto f) { writeEach(out, [=](int i, int j) { return f(in(i, j)); }); };
    switch (function) {
        case Unary::Sqrt: return apply([](Real x) { return sqrt(x); });
        case Unary::Exp: return apply([](Real x) { return exp(x); });
        case Unary::Log: return apply([](Real x) { return log(x); });
        case Unary::Sigmoid: return apply([](Real x) { return 1 / (1 + exp(-x)); });
        case Unary::Step: return apply([](Real x) { return static_cast<Real>(x > 0); });
        case Unary::ReciprocalOrZero: return apply([](Real x) { return reciprocalOrZero(x); });
    }
}

SARM_KERNEL zip(Binary function, View a, View b, View out) {
    const int step = b.columns > 1;
    const auto apply = [=](auto f) { writeEach(out, [=](int i, int j) { return f(a(i, j), b(i, j * step)); }); };
    switch (function) {
        case Binary::Add: return apply([](Real x, Real y) { return x + y; });
        case Binary::Subtract: return apply([](Real x, Real y) { return x - y; });
        case Binary::Multiply: return apply([](Real x, Real y) { return x * y; });
        case Binary::Divide: return apply([](Real x, Real y) { return x / y; });
        case Binary::Max: return apply([](Real x, Real y) { return y > x ? y : x; });
        case Binary::Min: return apply([](Real x, Real y) { return y < x ? y : x; });
    }
}

SARM_KERNEL addScaled(double alpha, View a, double beta, View out) {
    const Real first = alpha, second = beta;
    if (beta == 0) {
        writeEach(out, [=](int i, int j) { return first * a(i, j); });
    } else {
        writeEach(out, [=](int i, int j) { return first * a(i, j) + second * out(i, j); });
    }
}

SARM_KERNEL transpose(View in, View out) {
    writeEach(out, [=](int i, int j) { return in(j, i); });
}

// Copies the lower triangle to the upper.
SARM_KERNEL mirror(View square) {
    visitEach(square.rows, square.columns, [=](int i, int j) {
        if (i < j) square(i, j) = square(j, i);
    });
}

SARM_KERNEL gather(View source, const int* rows, View out) {
    writeEach(out, [=](int i, int j) { return rows[i] < 0 ? 0 : source(rows[i], j); });
}

SARM_KERNEL quantize(View in, const Real* low, const Real* inverseStep, unsigned char* bytes) {
    visitEach(in.rows, in.columns, [=](int i, int j) {
        bytes[i * in.columns + j] = min(255, static_cast<int>((in(i, j) - low[j]) * inverseStep[j] + Real{0.5}));
    });
}

SARM_KERNEL dequantize(const unsigned char* bytes, const Real* low, const Real* step, View out) {
    writeEach(out, [=](int i, int j) { return bytes[i * out.columns + j] * step[j] + low[j]; });
}

// The end of an ARM's step. The rows of the table are each atom's upper threshold, lower threshold and slope.
SARM_KERNEL armStep(View table, View drive, View lateral, View codes) {
    const auto shrink = [=](Real value, int atom) {
        const Real above = value - table(0, atom), below = value - table(1, atom), slope = table(2, atom);
        return above <= 0 ? (below < 0 && slope > 0 ? slope * below : 0) : above;  // A NaN stays, to be reported.
    };
    if (lateral.data) {
        writeEach(codes, [=](int i, int j) { return shrink(drive(i, j) + lateral(i, j), j); });
    } else {
        writeEach(codes, [=](int i, int j) { return shrink(drive(i, j), j); });
    }
}

}  // namespace sarm
