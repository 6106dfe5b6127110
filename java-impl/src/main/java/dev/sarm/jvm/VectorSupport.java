package dev.sarm.jvm;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.Optional;

/** Whether the Vector API will be compiled to vector instructions. Where it is not, it is far slower than plain loops. */
final class VectorSupport {
    /** What keeps the Vector API from being used, and the cure. */
    static final Optional<String> OBSTACLE = findObstacle();

    static {
        OBSTACLE.ifPresent(obstacle -> System.getLogger("dev.sarm")
                .log(
                        System.Logger.Level.WARNING,
                        "The java backend runs several times slower than it could, because " + obstacle));
    }

    private VectorSupport() {}

    private static Optional<String> findObstacle() {
        Optional<Module> vectors = ModuleLayer.boot().findModule("jdk.incubator.vector");
        if (vectors.isEmpty()) {
            return Optional.of("the Vector API is off; start the JVM with --add-modules jdk.incubator.vector");
        }
        // To require it would make the compiler warn in every module that depends on this one.
        VectorSupport.class.getModule().addReads(vectors.get());
        if (ModuleLayer.boot().findModule("jdk.management").isEmpty()) {
            return Optional.of("the JVM's options cannot be read; add the module jdk.management");
        }
        if (!option("UseFMA").equals("true")) {
            return Optional.of("this JVM or processor has no fused multiply-add");
        }
        if (!option("TieredStopAtLevel").equals("4")) {
            return Optional.of("the optimising compiler is off; remove -XX:TieredStopAtLevel");
        }
        return FloatVectorTiles.bits() < 128
                ? Optional.of("this processor's vectors are under 128 bits")
                : Optional.empty();
    }

    /** The value of a HotSpot option, or an empty string on a JVM that lacks it. */
    private static String option(String name) {
        try {
            return ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                    .getVMOption(name)
                    .getValue();
        } catch (IllegalArgumentException unknown) {
            return "";
        }
    }
}
