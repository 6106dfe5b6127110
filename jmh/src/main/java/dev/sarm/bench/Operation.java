package dev.sarm.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Supplier;

/**
 * Something to time at three sizes.
 *
 * @param usual the samples in a usual call
 * @param floor the least that each sample needs
 */
record Operation(String name, int usual, Floor floor, Setup setup) {
    /** Makes the inputs for so many samples, and returns what to time. */
    interface Setup {
        Job prepare(int samples) throws IOException;
    }

    /** Its result is returned so that the compiler cannot drop the work. */
    interface Job {
        Object run() throws IOException;
    }

    /** What is done for its effect. */
    interface Action {
        void run() throws IOException;
    }

    /** The multiply-adds of the usual algorithm's main products, and the bytes that come in and go out. */
    record Floor(double multiplyAdds, double bytes) {
        static final Floor UNKNOWN = new Floor(0, 0);

        static Floor arithmetic(double multiplyAdds) {
            return new Floor(multiplyAdds, 0);
        }

        static Floor copying(double bytes) {
            return new Floor(0, bytes);
        }
    }

    static Job doing(Action action) {
        return () -> {
            action.run();
            return action;
        };
    }

    Supplier<Object> at(int samples) throws IOException {
        Job job = setup.prepare(samples);
        return () -> {
            try {
                return job.run();
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        };
    }
}
