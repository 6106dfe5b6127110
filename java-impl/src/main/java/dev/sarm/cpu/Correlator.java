package dev.sarm.cpu;

import dev.sarm.spi.Memory;

/** A way to correlate a band of image rows, staged as zero-padded planes, with one panel of filters at a time. */
interface Correlator {
    /** The rows of output in a band. */
    int bandRows();

    /** The pixels from one staged row to the next. */
    int inputPitch();

    /** The values from one staged plane to the next. */
    int planeStride();

    /** The pixels from one row of a panel to the next. */
    int outputPitch();

    /** The weights of one panel, from its filters as (side, side, channels) rows. Missing filters are zero. */
    double[] pack(double[] filters);

    /** Working memory for one thread. */
    Band newBand(Allocations memory, Memory planes);

    /** Correlates the band that is staged in its planes. */
    interface Band {
        /** Does the work that all panels share, once a band of so many rows is staged. */
        void begin(int rows);

        void respond(Memory weights, Memory panel);
    }
}
