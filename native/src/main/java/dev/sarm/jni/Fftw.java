package dev.sarm.jni;

import static dev.sarm.jni.NativeMemory.doubles;
import static dev.sarm.jni.NativeMemory.floats;

import dev.sarm.cpu.Allocator;
import dev.sarm.cpu.ElementKernels;
import dev.sarm.cpu.Fourier;
import dev.sarm.spi.Memory;
import dev.sarm.spi.ScratchPool;
import dev.sarm.spi.View;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.bytedeco.fftw.global.fftw3;

/** DFTs from FFTW. A plan works on buffers of its own, which are aligned and which the inverse may overwrite. */
final class Fftw implements Fourier {
    private static final int ESTIMATE = (int) fftw3.FFTW_ESTIMATE;

    private final DType dtype;
    private final Allocator allocator;
    private final ElementKernels elements;
    private final Map<Shape, ScratchPool<Plan>> plans = new ConcurrentHashMap<>();
    private final Queue<Runnable> cleanups = new ConcurrentLinkedQueue<>();

    Fftw(DType dtype, Allocator allocator, ElementKernels elements) {
        this.dtype = dtype;
        this.allocator = allocator;
        this.elements = elements;
    }

    private record Plan(View map, View spectrum, Runnable forward, Runnable inverse) {}

    @Override
    public void forward(int height, int width, View maps, View spectra) {
        plans(height, width).use(plan -> run(maps, plan.map(), plan.forward(), plan.spectrum(), spectra));
    }

    @Override
    public void inverse(int height, int width, View spectra, View maps) {
        plans(height, width).use(plan -> run(spectra, plan.spectrum(), plan.inverse(), plan.map(), maps));
    }

    private void run(View source, View in, Runnable transform, View out, View target) {
        for (int row = 0; row < source.rows(); row++) {
            elements.addScaled(1, source.row(row), 0, in);
            transform.run();
            elements.addScaled(1, out, 0, target.row(row));
        }
    }

    private ScratchPool<Plan> plans(int height, int width) {
        return plans.computeIfAbsent(Shape.of(height, width), shape -> new ScratchPool<>(() -> plan(height, width)));
    }

    private Plan plan(int height, int width) {
        Planner.makeThreadSafe();
        View map = buffer(height * width);
        View spectrum = buffer(height * (width / 2 + 1) * 2);
        if (dtype == DType.FLOAT32) {
            var forward =
                    fftw3.fftwf_plan_dft_r2c_2d(height, width, floats(map.start()), floats(spectrum.start()), ESTIMATE);
            var inverse =
                    fftw3.fftwf_plan_dft_c2r_2d(height, width, floats(spectrum.start()), floats(map.start()), ESTIMATE);
            cleanups.add(() -> List.of(forward, inverse).forEach(fftw3::fftwf_destroy_plan));
            return new Plan(map, spectrum, () -> fftw3.fftwf_execute(forward), () -> fftw3.fftwf_execute(inverse));
        }
        var forward =
                fftw3.fftw_plan_dft_r2c_2d(height, width, doubles(map.start()), doubles(spectrum.start()), ESTIMATE);
        var inverse =
                fftw3.fftw_plan_dft_c2r_2d(height, width, doubles(spectrum.start()), doubles(map.start()), ESTIMATE);
        cleanups.add(() -> List.of(forward, inverse).forEach(fftw3::fftw_destroy_plan));
        return new Plan(map, spectrum, () -> fftw3.fftw_execute(forward), () -> fftw3.fftw_execute(inverse));
    }

    private View buffer(int count) {
        Memory memory = allocator.values(count);
        cleanups.add(() -> allocator.free(memory));
        return View.dense(memory, 1, count);
    }

    @Override
    public void close() {
        cleanups.forEach(Runnable::run);
        cleanups.clear();
    }

    /** Loads FFTW on first use. Planning from several threads without its lock would abort the process. */
    private static final class Planner {
        static {
            fftw3.fftwf_make_planner_thread_safe();
            fftw3.fftw_make_planner_thread_safe();
        }

        static void makeThreadSafe() {
            // Calling this runs the initialiser, once.
        }
    }
}
