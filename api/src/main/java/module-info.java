/** Tensors, the checked workspace, and the interface that backends implement. */
module dev.sarm.api {
    requires static org.jspecify;

    exports dev.sarm.backend;
    exports dev.sarm.ops;
    exports dev.sarm.spi;
    exports dev.sarm.tensor;

    uses dev.sarm.spi.BackendProvider;
}
