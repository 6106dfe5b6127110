package dev.sarm.io.onnx;

import static dev.sarm.tensor.InvalidInputException.require;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.OperatorSetIdProto;
import ai.onnx.proto.OnnxMl.StringStringEntryProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import ai.onnx.proto.OnnxMl.TypeProto;
import ai.onnx.proto.OnnxMl.ValueInfoProto;
import com.google.protobuf.ByteString;
import dev.sarm.learn.Classifier;
import dev.sarm.learn.formula.Term;
import dev.sarm.learn.formula.Term.Source;
import dev.sarm.learn.support.Json;
import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/** A model's formulas as an ONNX graph. Equal constants are stored once. */
public final class OnnxGraph {
    private static final int OPERATOR_SET = 18;

    /** The version of the file format that came with that set. */
    private static final int FORMAT_VERSION = 8;

    /** A message holds less than 2 GB, of which this leaves some for the nodes. */
    private static final long MOST_CONSTANT_BYTES = 2_000_000_000;

    private final GraphProto.Builder graph = GraphProto.newBuilder().setName("sarm");
    private final Map<Source, String> names = new HashMap<>();
    private final List<Source.Input> inputs = new ArrayList<>();
    private final List<String> signature = new ArrayList<>();
    private final Map<String, String> metadata = new LinkedHashMap<>();
    private boolean holdsFloat64;
    private long constantBytes;

    public OnnxGraph(Classifier model) {
        Map<String, Term> outputs = model.formulas();
        outputs.forEach((name, term) -> {
            String made = name(term);
            graph.addNodeBuilder().setOpType("Identity").addInput(made).addOutput(name);
        });
        inputs.sort(Comparator.comparing(Source.Input::name).reversed());
        for (Source.Input input : inputs) {
            graph.addInput(
                    declare("takes", input.name(), holdsFloat64 ? DataType.DOUBLE : DataType.FLOAT, input.sample()));
        }
        for (String name : outputs.keySet()) {
            graph.addOutput(
                    name.equals("label")
                            ? declare("gives", name, DataType.STRING, Shape.of())
                            : declare(
                                    "gives",
                                    name,
                                    DataType.FLOAT,
                                    Shape.of(model.classes().size())));
        }
        metadata.put("classes", Json.line(model.classes()));
        metadata.put("input", Json.line(model.input().toJson()));
        metadata.put("recipe", model.recipe().name());
    }

    /** A line for each input and output. */
    public List<String> signature() {
        return List.copyOf(signature);
    }

    public void writeTo(OutputStream out) throws IOException {
        ModelProto.Builder model = ModelProto.newBuilder()
                .setIrVersion(FORMAT_VERSION)
                .setProducerName("sarm")
                .addOpsetImport(OperatorSetIdProto.newBuilder().setDomain("").setVersion(OPERATOR_SET))
                .setGraph(graph);
        metadata.forEach((key, value) -> model.addMetadataProps(
                StringStringEntryProto.newBuilder().setKey(key).setValue(value)));
        model.build().writeTo(out);
    }

    private ValueInfoProto declare(String verb, String name, DataType type, Shape sample) {
        TypeProto.Tensor.Builder tensor = TypeProto.Tensor.newBuilder().setElemType(type.getNumber());
        tensor.getShapeBuilder().addDimBuilder().setDimParam("batch");
        StringJoiner shape = new StringJoiner(", ", "(", ")").add("batch");
        for (int extent : sample.extents()) {
            tensor.getShapeBuilder().addDimBuilder().setDimValue(extent);
            shape.add(Integer.toString(extent));
        }
        String kind = type == DataType.STRING ? "text" : type == DataType.DOUBLE ? "float64" : "float32";
        signature.add(verb + " " + name + ": " + kind + " " + shape);
        return ValueInfoProto.newBuilder()
                .setName(name)
                .setType(TypeProto.newBuilder().setTensorType(tensor))
                .build();
    }

    /** Adds a term after all that it needs, unless it is there. */
    private String name(Term term) {
        String known = names.get(term.source());
        if (known != null) {
            return known;
        }
        String name = switch (term.source()) {
            case Source.Input input -> {
                inputs.add(input);
                yield input.name();
            }
            case Source.Values(Tensor tensor) -> constant(values(tensor));
            case Source.Indices(List<Long> values) ->
                constant(TensorProto.newBuilder()
                        .setDataType(DataType.INT64_VALUE)
                        .addDims(values.size())
                        .addAllInt64Data(values));
            case Source.Texts(List<String> values) ->
                constant(TensorProto.newBuilder()
                        .setDataType(DataType.STRING_VALUE)
                        .addDims(values.size())
                        .addAllStringData(
                                values.stream().map(ByteString::copyFromUtf8).toList()));
            case Source.Call call -> node(call);
        };
        names.put(term.source(), name);
        return name;
    }

    private TensorProto.Builder values(Tensor tensor) {
        DType dtype = tensor.dtype();
        int size = tensor.shape().size();
        holdsFloat64 |= dtype == DType.FLOAT64;
        constantBytes += (long) size * dtype.bytes();
        require(constantBytes <= MOST_CONSTANT_BYTES, "the model is above the limit of 2 GB for an ONNX file");
        ByteBuffer bytes = ByteBuffer.allocate(size * dtype.bytes()).order(ByteOrder.LITTLE_ENDIAN);
        Buffers.copy(tensor.values(), 0, dtype.view(bytes), 0, size);
        return TensorProto.newBuilder()
                .setDataType(dtype == DType.FLOAT64 ? DataType.DOUBLE_VALUE : DataType.FLOAT_VALUE)
                .addAllDims(Arrays.stream(tensor.shape().extents())
                        .asLongStream()
                        .boxed()
                        .toList())
                .setRawData(ByteString.copyFrom(bytes));
    }

    private String constant(TensorProto.Builder tensor) {
        String name = "constant_" + graph.getInitializerCount();
        graph.addInitializer(tensor.setName(name));
        return name;
    }

    private String node(Source.Call call) {
        NodeProto.Builder node = NodeProto.newBuilder().setOpType(call.operator());
        for (Term argument : call.arguments()) {
            node.addInput(name(argument));
        }
        new TreeMap<>(call.attributes()).forEach((key, value) -> {
            AttributeProto.Builder attribute = node.addAttributeBuilder().setName(key);
            if (value instanceof List<?> numbers) {
                attribute
                        .setType(AttributeProto.AttributeType.INTS)
                        .addAllInts(numbers.stream().map(Long.class::cast).toList());
            } else {
                attribute.setType(AttributeProto.AttributeType.INT).setI((Long) value);
            }
        });
        String name = call.operator() + "_" + graph.getNodeCount();
        graph.addNode(node.setName(name).addOutput(name));
        return name;
    }
}
