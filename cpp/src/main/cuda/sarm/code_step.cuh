// dev.sarm.backend.CodeStep by direct filtering, which reads the codes once and writes only those that change.
// A warp takes a tile of pixels. To correlate, each lane is a filter; to stamp the codes that are not zero, a tap.
#pragma once

#include "common.cuh"

namespace sarm {

constexpr int kRunPixels = 16;

// dev.sarm.ops.FilterBank, without its filters.
struct Geometry {
    int height, width, canvasHeight, canvasWidth, channels, side, filters;
};

// Tiles are kRunPixels wide. A patch is the part of the canvas that a tile's filters cover, with a plane for each
// channel.
struct Tiling {
    int tileRows, down, across, patchRows, pitch;

    SARM_INLINE int plane() const { return patchRows * pitch; }
};

struct Taps {
    View byTap;         // Taps in the order (channel, y, x), with the filters padded to whole warps.
    View byFilter;      // Its transpose, with the taps padded to pairs of warps.
    const int* places;  // Of each of those taps in a patch, or -1.
};

// Adds the responses of a run of pixels to a few neighbouring taps.
template <int kWidth>
SARM_INLINE void correlateRun(const Real* pixels, const Real* taps, int tapStride, Real (&sums)[kRunPixels]) {
    constexpr int kQuads = (kRunPixels + kWidth + 2) / 4;
    Quad window[kQuads];
#pragma unroll
    for (int n = 0; n < kQuads; n++) window[n] = quadAt(pixels + 4 * n);
#pragma unroll
    for (int x = 0; x < kWidth; x++) {
        const Real tap = __ldg(taps + x * tapStride);
#pragma unroll
        for (int p = 0; p < kRunPixels; p++) sums[p] += tap * window[(p + x) / 4].at[(p + x) % 4];
    }
}

// Each line of a filter is cut into pieces of 8 taps and a last one of kLast.
template <int kLast>
SARM_INLINE void correlateLines(Geometry bank, Tiling tiling, const Real* patch, const Real* taps, int tapStride,
                                Real (&sums)[kRunPixels]) {
    const int lastStart = bank.side - kLast;
    for (int channel = 0; channel < bank.channels; channel++) {
        const Real* line = patch + channel * tiling.plane();
        for (int y = 0; y < bank.side; y++, line += tiling.pitch, taps += bank.side * tapStride) {
            for (int x = 0; x < lastStart; x += 8) correlateRun<8>(line + x, taps + x * tapStride, tapStride, sums);
            correlateRun<kLast>(line + lastStart, taps + lastStart * tapStride, tapStride, sums);
        }
    }
}

template <int kLast = 8>
SARM_INLINE void correlate(Geometry bank, Tiling tiling, const Real* patch, const Real* taps, int tapStride,
                           Real (&sums)[kRunPixels]) {
    if (bank.side % 8 == kLast % 8) {
        correlateLines<kLast>(bank, tiling, patch, taps, tapStride, sums);
    } else if constexpr (kLast > 1) {
        correlate<kLast - 1>(bank, tiling, patch, taps, tapStride, sums);
    }
}

// Adds each lane's filter, times its codes, to the patch.
SARM_INLINE void stamp(Taps taps, int firstFilter, const Real (&codes)[kRunPixels], Real* patch) {
    for (int tap = lane(); tap < taps.byFilter.columns; tap += 2 * kLanes) {
        const int place = taps.places[tap], secondPlace = taps.places[tap + kLanes];
        const Real* const weights = &taps.byFilter(firstFilter, tap);
#pragma unroll
        for (int p = 0; p < kRunPixels; p++) {
            unsigned used = __ballot_sync(kAllLanes, codes[p] != 0);
            if (used == 0) continue;
            Real sum = 0, secondSum = 0;
            for (; used != 0; used &= used - 1) {
                const int filter = __ffs(used) - 1;
                const Real code = __shfl_sync(kAllLanes, codes[p], filter);
                sum += code * __ldg(weights + filter * taps.byFilter.stride);
                secondSum += code * __ldg(weights + filter * taps.byFilter.stride + kLanes);
            }
            if (place >= 0) patch[place + p] += sum;
            if (secondPlace >= 0) patch[secondPlace + p] += secondSum;
            __syncwarp();
        }
    }
}

// A block of one warp for each tile of each image. It leaves its patch of the synthesis, and its share of each measure.
SARM_KERNEL __launch_bounds__(kLanes) stepCodes(Geometry bank, Tiling tiling, Taps taps, View drive, double threshold,
                                                int isSigned, View codes, Real* patches, Real* changes, Real* sizes) {
    const int tiles = tiling.down * tiling.across, image = blockIdx.x / tiles, tile = blockIdx.x % tiles;
    const int top = tile / tiling.across * tiling.tileRows, left = tile % tiling.across * kRunPixels;
    const int patchSize = bank.channels * tiling.plane();
    Real *const driving = reinterpret_cast<Real*>(sharedBytes), *const stamped = driving + patchSize;
    for (int at = lane(); at < patchSize; at += kLanes) {
        const int line = at / tiling.pitch, x = (left + at % tiling.pitch) % bank.canvasWidth;
        const int channel = line / tiling.patchRows, y = (top + line % tiling.patchRows) % bank.canvasHeight;
        driving[at] = drive(image, (y * bank.canvasWidth + x) * bank.channels + channel);
        stamped[at] = 0;
    }
    __syncwarp();
    const Real upper = threshold, lower = isSigned ? -upper : -INFINITY;
    double change = 0, size = 0;
    for (int y = 0; y < min(tiling.tileRows, bank.height - top); y++) {
        for (int first = 0; first < bank.filters; first += kLanes) {
            const int filter = first + lane(), pixels = filter < bank.filters ? bank.width - left : 0;
            Real* const run = &codes(image, ((top + y) * bank.width + left) * bank.filters + filter);
            Real before[kRunPixels], values[kRunPixels] = {}, squares = 0, magnitudes = 0;
#pragma unroll
            for (int p = 0; p < kRunPixels; p++) before[p] = p < pixels ? run[p * bank.filters] : 0;
            correlate(bank, tiling, driving + y * tiling.pitch, &taps.byTap(0, filter), taps.byTap.stride, values);
#pragma unroll
            for (int p = 0; p < kRunPixels; p++) {
                const Real value = before[p] + values[p];
                values[p] = p < pixels ? value - fmax(lower, fmin(upper, value)) : 0;
                if (values[p] != before[p]) run[p * bank.filters] = values[p];
                squares += (values[p] - before[p]) * (values[p] - before[p]);
                magnitudes += fabs(values[p]);
            }
            change += squares;
            size += magnitudes;
            stamp(taps, first, values, stamped + y * tiling.pitch);
        }
    }
    for (int at = lane(); at < patchSize; at += kLanes) patches[Index{blockIdx.x} * patchSize + at] = stamped[at];
    change = acrossWarp(change, Sum{});
    size = acrossWarp(size, Sum{});
    if (lane() == 0) {
        changes[blockIdx.x] = change;
        sizes[blockIdx.x] = size;
    }
}

// Visits each tile whose patch covers a position on one axis of the canvas, with the position within that patch.
template <typename Visit>
SARM_INLINE void forEachCover(int position, int period, int tiles, int step, int side, Visit visit) {
    for (int unwrapped = position; unwrapped < tiles * step + side - 1; unwrapped += period) {
        for (int tile = min(tiles - 1, unwrapped / step); tile >= 0 && unwrapped - tile * step < step + side - 1;
             tile--) {
            visit(tile, unwrapped - tile * step);
        }
    }
}

SARM_KERNEL joinPatches(Geometry bank, Tiling tiling, const Real* patches, View synthesis) {
    visitEach(synthesis.rows, synthesis.columns, [=](int image, int at) {
        const int pixel = at / bank.channels, channel = at % bank.channels;
        Real sum = 0;
        forEachCover(
            pixel / bank.canvasWidth, bank.canvasHeight, tiling.down, tiling.tileRows, bank.side, [&](int i, int y) {
                forEachCover(pixel % bank.canvasWidth, bank.canvasWidth, tiling.across, kRunPixels, bank.side,
                             [&](int j, int x) {
                                 const Index tile = (image * tiling.down + i) * tiling.across + j;
                                 sum +=
                                     patches[(tile * bank.channels + channel) * tiling.plane() + y * tiling.pitch + x];
                             });
            });
        synthesis(image, at) = sum;
    });
}

// Parts of dev.sarm.spi.Device.filterGradient. Each takes every so many lines of the images.
SARM_KERNEL filterGradientParts(Geometry bank, View codes, View canvases, int parts, double* totals) {
    const int line = bank.side * bank.channels, taps = bank.side * line;
    visitEach(parts * taps, bank.filters, [=](int task, int filter) {
        const int part = task / taps, tap = task % taps, dx = tap % line / bank.channels;
        double total = 0;
        for (int row = part; row < codes.rows * bank.height; row += parts) {
            const int image = row / bank.height, y = row % bank.height;
            const Real* const run = &codes(image, y * bank.width * bank.filters + filter);
            const Real* const pixels = &canvases(
                image, (y + tap / line) % bank.canvasHeight * bank.canvasWidth * bank.channels + tap % bank.channels);
            Real sum = 0;
#pragma unroll 4
            for (int x = 0; x < bank.width; x++) {
                const int wrapped = x + dx < bank.canvasWidth ? x + dx : x + dx - bank.canvasWidth;
                sum += run[x * bank.filters] * pixels[wrapped * bank.channels];
            }
            total += sum;
        }
        totals[(part * bank.filters + filter) * taps + tap] = total;
    });
}

}  // namespace sarm
