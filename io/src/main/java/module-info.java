/** Data, picture and model files. */
@SuppressWarnings("module") // The module that it exports to is built after it.
module dev.sarm.io {
    requires transitive dev.sarm.learn;
    requires ch.randelshofer.fastdoubleparser;
    requires com.twelvemonkeys.imageio.core;
    requires com.twelvemonkeys.imageio.metadata;
    requires de.siegmar.fastcsv;
    requires com.google.protobuf;
    requires java.desktop;
    requires org.tribuo.util.onnx;
    requires us.hebi.matlab.mat.mfl.core;
    requires static org.jspecify;

    exports dev.sarm.io;
    exports dev.sarm.io.array to
            dev.sarm.spark;
    exports dev.sarm.io.support to
            dev.sarm.spark;
    exports dev.sarm.io.picture to
            dev.sarm.spark;
}
