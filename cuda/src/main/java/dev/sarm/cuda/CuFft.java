package dev.sarm.cuda;

import static dev.sarm.cuda.CardMemory.doubles;
import static dev.sarm.cuda.CardMemory.floats;

import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import dev.sarm.tensor.DType;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import org.bytedeco.cuda.cudart.double2;
import org.bytedeco.cuda.cudart.float2;
import org.bytedeco.cuda.global.cufft;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.SizeTPointer;

/** Real DFTs of rows that follow each other from the start of an allocation. Neither direction divides by the size. */
final class CuFft {
    private static final int MOST_PLANS = 64;

    private final Gpu gpu;

    /** The least recently used comes first. */
    private final Map<Job, Plan> plans = new LinkedHashMap<>(MOST_PLANS, 0.75f, true);

    private record Job(int type, int height, int width, int count) {}

    private record Plan(int handle, long workBytes) {}

    CuFft(Gpu gpu) {
        this.gpu = gpu;
    }

    void forward(DType dtype, int height, int width, View maps, View spectra, Scratch scratch) {
        boolean single = dtype == DType.FLOAT32;
        run(
                new Job(single ? cufft.CUFFT_R2C : cufft.CUFFT_D2Z, height, width, maps.rows()),
                scratch,
                plan -> single
                        ? cufft.cufftExecR2C(plan, floats(maps.start()), new float2(floats(spectra.start())))
                        : cufft.cufftExecD2Z(plan, doubles(maps.start()), new double2(doubles(spectra.start()))));
    }

    /** Overwrites the spectra. */
    void inverse(DType dtype, int height, int width, View spectra, View maps, Scratch scratch) {
        boolean single = dtype == DType.FLOAT32;
        run(
                new Job(single ? cufft.CUFFT_C2R : cufft.CUFFT_Z2D, height, width, maps.rows()),
                scratch,
                plan -> single
                        ? cufft.cufftExecC2R(plan, new float2(floats(spectra.start())), floats(maps.start()))
                        : cufft.cufftExecZ2D(plan, new double2(doubles(spectra.start())), doubles(maps.start())));
    }

    private synchronized void run(Job job, Scratch scratch, IntUnaryOperator execute) {
        if (plans.size() > MOST_PLANS) {
            Iterator<Plan> oldest = plans.values().iterator();
            int handle = oldest.next().handle;
            oldest.remove();
            gpu.await();
            gpu.callLibrary("cufftDestroy", () -> cufft.cufftDestroy(handle));
        }
        Plan plan = plans.computeIfAbsent(job, this::plan);
        Memory work = scratch.bytes(plan.workBytes);
        gpu.callLibrary("cufftSetWorkArea", () -> cufft.cufftSetWorkArea(plan.handle, floats(work)));
        gpu.callLibrary("cufftExec", () -> execute.applyAsInt(plan.handle));
    }

    /** A plan that holds no working memory of its own. */
    private Plan plan(Job job) {
        try (IntPointer created = new IntPointer(1);
                IntPointer extents = new IntPointer(job.height, job.width);
                SizeTPointer workBytes = new SizeTPointer(1)) {
            gpu.callLibrary("cufftCreate", () -> cufft.cufftCreate(created));
            int handle = created.get();
            gpu.callLibrary("cufftSetAutoAllocation", () -> cufft.cufftSetAutoAllocation(handle, 0));
            gpu.callLibrary(
                    "cufftMakePlanMany",
                    () -> cufft.cufftMakePlanMany(
                            handle, 2, extents, (IntPointer) null, 1, 0, null, 1, 0, job.type, job.count, workBytes));
            return new Plan(handle, workBytes.get());
        }
    }
}
