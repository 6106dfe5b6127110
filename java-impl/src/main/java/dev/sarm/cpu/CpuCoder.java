package dev.sarm.cpu;

import dev.sarm.ops.CodingProblem;
import dev.sarm.spi.Coded;
import dev.sarm.spi.Device;
import dev.sarm.spi.Kernel;
import dev.sarm.spi.Lazy;
import dev.sarm.spi.Operation;
import dev.sarm.spi.View;
import java.util.Optional;

/** The fused coders. It picks the method that suits the problem, the dictionary's size and the number of signals. */
final class CpuCoder implements Kernel.Coder {
    /** A smaller dictionary stays in cache, where rows of its Gram matrix are cheap to compute one by one. */
    private static final int CACHED_VALUES = 1 << 20;

    /** Fewer signals would not pay for a product's packing of the atoms. */
    private static final int FEW_SIGNALS = 4;

    private final Device device;
    private final Allocations memory;
    private final Lazy<GramCoder> byGramRows;
    private final Optional<BatchCoder> byProducts;

    CpuCoder(Operation.Encode operation, Device device, CpuParts parts, Allocations memory) {
        this.device = device;
        this.memory = memory;
        byGramRows = new Lazy<>(() -> new GramCoder(operation, device.threads(), parts, memory));
        if (needsProducts(operation, parts)) {
            byProducts = Optional.of(new BatchCoder(operation, parts, device.threads(), memory));
        } else {
            byProducts = Optional.empty();
            byGramRows.get();
        }
    }

    private static boolean needsProducts(Operation.Encode operation, CpuParts parts) {
        if (operation.problem() instanceof CodingProblem.Shortlist) {
            return true;
        }
        if (!(operation.problem() instanceof CodingProblem.Pursuit
                || operation.problem() instanceof CodingProblem.ElasticNet)) {
            return false;
        }
        int count = operation.dictionary().rows();
        boolean gramPays = GramCoder.gramFits(count, parts) && GramCoder.gramRows(operation) > count;
        return operation.dictionary().size() > CACHED_VALUES && operation.expectedSignals() >= FEW_SIGNALS && !gramPays;
    }

    /** Each mask makes a dictionary of its own, so masked signals share no products. */
    @Override
    public Coded run(View signals, Optional<View> observed) {
        BlockCodes codes = byProducts.isPresent() && observed.isEmpty()
                ? byProducts.get().run(signals)
                : byGramRows.get().run(signals, observed);
        return new Coded.InBatches(device, codes.blocks(), codes.unresolved());
    }

    @Override
    public void close() {
        memory.close();
    }
}
