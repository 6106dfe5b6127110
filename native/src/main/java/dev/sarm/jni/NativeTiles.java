package dev.sarm.jni;

import static dev.sarm.jni.NativeMemory.address;

import dev.sarm.cpu.PanelProduct;
import dev.sarm.cpu.PoolPass;
import dev.sarm.cpu.TileGrid;
import dev.sarm.cpu.TileKernels;
import dev.sarm.spi.Memory;
import dev.sarm.spi.View;

/** Passes the inner loops of a convolution to C++. */
record NativeTiles(CppKernels.Table cpp, int lanes) implements TileKernels {
    @Override
    public void spread(View image, int channels, Memory planes, int pitch, int planeStride) {
        cpp.spread(
                image.rows(),
                image.columns() / channels,
                channels,
                address(image),
                image.stride(),
                address(planes),
                pitch,
                planeStride);
    }

    @Override
    public void multiply(PanelProduct product, Memory planes, Memory weights, Memory out) {
        cpp.multiply(
                product.batches(),
                product.batchStride(),
                product.rows(),
                product.depth(),
                address(product.offsets()),
                product.width(),
                product.outStride(),
                address(planes),
                address(weights),
                address(out));
    }

    @Override
    public void transformInput(TileGrid grid, Memory planes, Memory transformed) {
        cpp.transformInput(
                grid.points(),
                grid.step(),
                grid.rows(),
                grid.columns(),
                grid.planes(),
                grid.pitch(),
                grid.planeStride(),
                grid.transformedStride(),
                address(planes),
                address(transformed));
    }

    @Override
    public void transformOutput(TileGrid grid, int width, Memory products, Memory panel) {
        cpp.transformOutput(
                grid.points(),
                grid.step(),
                grid.rows(),
                grid.columns(),
                grid.productStride(),
                width,
                address(products),
                address(panel));
    }

    @Override
    public void addSquares(Memory panel, int pixels, int width, Memory sums) {
        cpp.addSquares(address(panel), pixels, width, address(sums));
    }

    @Override
    public void takeNorms(Memory sums, int pixels, double scale, Memory norms) {
        cpp.takeNorms(address(sums), pixels, scale, address(norms));
    }

    @Override
    public void threshold(Memory panel, int pixels, int width, Memory thresholds, Memory norms) {
        cpp.threshold(address(panel), pixels, width, address(thresholds), address(norms));
    }

    @Override
    public void pool(PoolPass pass, Memory source, Memory target) {
        cpp.pool(
                pass.maximum(),
                pass.accumulate(),
                pass.windows(),
                address(pass.table()),
                address(pass.weights()),
                pass.length(),
                pass.sourceStep(),
                pass.targetStep(),
                pass.batches(),
                pass.sourceBatch(),
                pass.targetBatch(),
                address(source),
                address(target));
    }

    @Override
    public void finish(View pooled, double rootOffset, View out) {
        cpp.finish(pooled.rows(), pooled.columns(), address(pooled), pooled.stride(), rootOffset, address(out));
    }
}
