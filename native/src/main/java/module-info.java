// The native backend. It is open so that JavaCPP can find its libraries.
open module dev.sarm.jni {
    requires dev.sarm.jvm;
    requires org.bytedeco.fftw;
    requires org.bytedeco.javacpp;
    requires org.bytedeco.openblas;
    requires static org.jspecify;

    provides dev.sarm.spi.BackendProvider with
            dev.sarm.jni.NativeBackend;
}
