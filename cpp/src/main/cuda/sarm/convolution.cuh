// dev.sarm.ops.Convolution. The correlation is a matrix product that gathers its patches as it goes. A block of 128
// threads takes 128 pixels and 64 filters, and each thread 8 of both.
#pragma once

#include "common.cuh"

namespace sarm {

constexpr int kTilePixels = 128, kTileFilters = 64, kTileTaps = 16;

struct Images {
    View rows;
    int height, width, channels, side;
};

class Responses {
public:
    Real sums[8][8] = {};

    // The filters are columns, padded with zeros to whole tiles both ways.
    SARM_INLINE Responses(Images images, View filters)
        : firstPixel(blockIdx.x / (filters.columns / kTileFilters) * kTilePixels),
          tile(blockIdx.x % (filters.columns / kTileFilters)) {
        __shared__ Corner corners[kTilePixels];
        __shared__ __align__(16) Real patches[kTileTaps][kTilePixels + 4], weights[kTileTaps][kTileFilters];
        corners[threadIdx.x] = cornerOf(images, firstPixel + threadIdx.x);
        for (int firstTap = 0; firstTap < filters.rows; firstTap += kTileTaps) {
            __syncthreads();
            const int own = threadIdx.x % kTileTaps, tap = firstTap + own, line = images.side * images.channels;
            const int dy = tap / line, dx = tap % line / images.channels;
            const int offset = dy * images.width * images.channels + tap % line;
#pragma unroll
            for (int n = 0; n < kTileTaps; n++) {
                const int pixel = threadIdx.x / kTileTaps + n * (kTilePixels / kTileTaps);
                const Corner corner = corners[pixel];
                const bool inside =
                    dy < images.side && within(corner.y + dy, images.height) && within(corner.x + dx, images.width);
                patches[own][pixel] = inside ? images.rows.data[corner.offset + offset] : 0;
            }
#pragma unroll
            for (int n = 0; n < 2; n++) {
                const int row = threadIdx.x / 16 + 8 * n, column = threadIdx.x % 16 * 4;
                quadAt(&weights[row][column]) = quadAt(&filters(firstTap + row, tile * kTileFilters + column));
            }
            __syncthreads();
#pragma unroll
            for (int k = 0; k < kTileTaps; k++) {
                const Quad a[] = {quadAt(&patches[k][ownPixel(0)]), quadAt(&patches[k][ownPixel(4)])};
                const Quad b[] = {quadAt(&weights[k][ownFilter(0)]), quadAt(&weights[k][ownFilter(4)])};
#pragma unroll
                for (int n = 0; n < 64; n++) sums[n / 8][n % 8] += a[n / 32].at[n / 8 % 4] * b[n % 8 / 4].at[n % 4];
            }
        }
    }

    SARM_INLINE int pixel(int i) const { return firstPixel + ownPixel(i); }
    SARM_INLINE int filter(int j) const { return tile * kTileFilters + ownFilter(j); }

private:
    // Of a pixel's patch. It may lie outside the image.
    struct alignas(16) Corner {
        Index offset;
        int y, x;
    };

    const int firstPixel, tile;

    SARM_INLINE static int ownPixel(int i) { return threadIdx.x / 8 * 8 + i; }
    SARM_INLINE static int ownFilter(int j) { return threadIdx.x % 8 * 4 + j / 4 * 32 + j % 4; }
    SARM_INLINE static bool within(unsigned position, unsigned extent) { return position < extent; }

    SARM_INLINE static Corner cornerOf(Images images, int pixel) {
        const int line = pixel / images.width, image = line / images.height, margin = (images.side - 1) / 2;
        const int y = line % images.height - margin, x = pixel % images.width - margin;
        return {Index{image} * images.rows.stride + (Index{y} * images.width + x) * images.channels,
                image < images.rows.rows ? y : images.height, x};
    }
};

// The norm of each pixel's responses to each tile of filters.
SARM_KERNEL __launch_bounds__(kTilePixels) measureResponses(Images images, View filters, View norms) {
    const Responses responses(images, filters);
#pragma unroll
    for (int i = 0; i < 8; i++) {
        double squares = 0;
#pragma unroll
        for (int j = 0; j < 8; j++) squares += double{responses.sums[i][j]} * responses.sums[i][j];
        for (int distance = 1; distance < 8; distance *= 2) squares += exchange(squares, distance);
        if (threadIdx.x % 8 == 0 && responses.pixel(i) < norms.rows) {
            norms(responses.pixel(i), responses.filter(0) / kTileFilters) = sqrt(squares);
        }
    }
}

// The codes have a row for each pixel, with room for a whole number of quads. The norms may be null.
SARM_KERNEL __launch_bounds__(kTilePixels) thresholdResponses(Images images, View filters, const Real* thresholds,
                                                              const Real* norms, double share, View codes) {
    const Responses responses(images, filters);
#pragma unroll
    for (int i = 0; i < 8; i++) {
        const int pixel = responses.pixel(i);
        const Real common = norms && pixel < codes.rows ? static_cast<Real>(share) * norms[pixel] : 0;
#pragma unroll
        for (int j = 0; j < 8; j += 4) {
            Quad values = quadAt(thresholds + responses.filter(j));
#pragma unroll
            for (int n = 0; n < 4; n++) {
                const Real value = responses.sums[i][j + n] - values.at[n] - common;
                values.at[n] = value < 0 ? 0 : value;
            }
            if (pixel < codes.rows && responses.filter(j) < codes.columns) {
                quadAt(&codes(pixel, responses.filter(j))) = values;
            }
        }
    }
}

// The pooling windows along one axis.
struct Windows {
    const int* starts;
    const int* firstWeights;  // With one more at the end.
    const Real* weights;
    int count;
};

// A thread for each quad of filters in each cell. The output has `filters` values for a cell, and the offset is below 0
// for no root.
SARM_KERNEL pool(View codes, int height, int width, Windows down, Windows across, int maximum, double rootOffset,
                 int filters, View out) {
    const int cells = down.count * across.count;
    visitEach(out.rows * cells, (codes.columns + 3) / 4, [=](int place, int quad) {
        const int image = place / cells, cell = place % cells, y = cell / across.count, x = cell % across.count;
        const int firstAcross = across.firstWeights[x], endAcross = across.firstWeights[x + 1];
        Quad pooled{};
        for (int i = down.firstWeights[y], line = image * height + down.starts[y]; i < down.firstWeights[y + 1]; i++) {
            const Real* source = &codes(line++ * width + across.starts[x], 4 * quad);
            for (int j = firstAcross; j < endAcross; j++, source += codes.stride) {
                const Real weight = down.weights[i] * across.weights[j];
                const Quad values = quadAt(source);
#pragma unroll
                for (int n = 0; n < 4; n++) {
                    const Real term = weight * values.at[n];
                    pooled.at[n] = maximum ? fmax(pooled.at[n], term) : pooled.at[n] + term;
                }
            }
        }
        const Real offset = rootOffset;
#pragma unroll
        for (int n = 0; n < 4; n++) {
            if (4 * quad + n < codes.columns) {
                out(image, cell * filters + 4 * quad + n) =
                    rootOffset < 0 ? pooled.at[n] : sqrt(pooled.at[n] + offset) - sqrt(offset);
            }
        }
    });
}

}  // namespace sarm
