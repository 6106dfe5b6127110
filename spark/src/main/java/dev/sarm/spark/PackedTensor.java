package dev.sarm.spark;

import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.Serializable;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;

/** A tensor in a form that Spark can send. */
final class PackedTensor implements Serializable {
    private static final long serialVersionUID = 1L;

    private final int[] extents;
    private final DType dtype;
    private final byte[] bytes;

    PackedTensor(Tensor tensor) {
        extents = tensor.shape().extents();
        dtype = tensor.dtype();
        bytes = new byte[Shape.of(tensor.shape().size(), dtype.bytes()).size()];
        Buffers.copy(tensor.values(), 0, values(), 0, tensor.shape().size());
    }

    private Buffer values() {
        return dtype.view(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN));
    }

    Shape shape() {
        return Shape.of(extents);
    }

    Tensor unpack() {
        return Tensor.build(dtype, shape(), target -> Buffers.copy(values(), 0, target, 0, target.limit()));
    }

    /** The sum, in float64, so that the order in which parts arrive hardly shows. */
    PackedTensor plus(PackedTensor other) {
        double[] sum = unpack().toDoubleArray();
        double[] more = other.unpack().toDoubleArray();
        Arrays.setAll(sum, at -> sum[at] + more[at]);
        return new PackedTensor(Tensor.of(sum, extents));
    }

    static Map<String, PackedTensor> packAll(Map<String, Tensor> arrays) {
        return arrays.entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, array -> new PackedTensor(array.getValue())));
    }

    static Map<String, Tensor> unpackAll(Map<String, PackedTensor> arrays) {
        return arrays.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, array -> array.getValue().unpack()));
    }
}
