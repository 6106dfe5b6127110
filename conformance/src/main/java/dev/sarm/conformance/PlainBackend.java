package dev.sarm.conformance;

import dev.sarm.spi.BackendProvider;
import dev.sarm.spi.Device;
import dev.sarm.tensor.DType;

/** The least that a backend must write, as plain loops over arrays of doubles. It fuses nothing. */
public final class PlainBackend implements BackendProvider {
    @Override
    public String name() {
        return "plain-loops";
    }

    @Override
    public Device open(DType dtype, int threads) {
        return new PlainDevice(dtype);
    }
}
