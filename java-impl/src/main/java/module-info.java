/** The {@code java} backend, and the driver that any backend for the processor can pass its kernels to. */
module dev.sarm.jvm {
    requires transitive dev.sarm.api;
    requires ejml.core;
    requires ejml.ddense;
    requires jdk.management;
    requires JTransforms;
    requires static org.jspecify;

    exports dev.sarm.cpu;

    provides dev.sarm.spi.BackendProvider with
            dev.sarm.jvm.JavaBackend;
}
