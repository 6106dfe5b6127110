package dev.sarm.cpu;

import dev.sarm.spi.Memory;
import dev.sarm.spi.View;

/** A way to correlate a band of image rows, staged as zero-padded planes, with one panel of filters at a time. */
interface Correlator {
    /** The rows of output in a band. */
    int bandRows();

    PlaneLayout layout();

    /** The neighbouring pixels that share one slot of a panel, in equal parts. */
    default int group() {
        return 1;
    }

    /** The slots of a panel from one image row to the next. */
    int outputPitch();

    /** The weights of one panel, from its filters as (side, side, channels) rows. Missing filters are zero. */
    double[] pack(double[] filters);

    /** Working memory for one thread. */
    Band newBand(Allocations memory, Memory planes);

    /** Correlates the band that is staged in its planes. */
    interface Band {
        /** Copies image rows into the planes, the first to the row that starts at the target. */
        void stage(View rows, Memory target);

        /** Does the work that all panels share, once a band of so many rows is staged. */
        void begin(int rows);

        void respond(Memory weights, Memory panel);
    }
}
