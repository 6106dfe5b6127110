/** The {@code cuda} backend. */
module dev.sarm.cuda {
    requires dev.sarm.api;
    requires org.bytedeco.cuda;
    requires org.bytedeco.javacpp;
    requires static org.jspecify;

    provides dev.sarm.spi.BackendProvider with
            dev.sarm.cuda.CudaBackend;
}
