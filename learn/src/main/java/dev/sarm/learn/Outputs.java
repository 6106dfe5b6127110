package dev.sarm.learn;

import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.formula.NoFormulaException;
import dev.sarm.learn.formula.Term;
import dev.sarm.tensor.InvalidInputException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The formulas of what a model answers. */
final class Outputs {
    private Outputs() {}

    /** By name, in order. A model that is not calibrated has no probabilities. */
    static Map<String, Term> of(Classifier model, Stack stack, Layer head) {
        Term rows = Term.samples(model.inputShape());
        List<Layer> stages = stack.stageLayers(model.inputShape(), model.arrays());
        List<?> settings = (List<?>) Objects.requireNonNull(stack.settings().get("layers"));
        for (int index = 0; index < stages.size(); index++) {
            formula(stages.get(index), rows, "layer " + (index + 1), settings.get(index));
        }
        for (Layer layer : stack.joined(model.inputShape(), stages)) {
            rows = layer.formula(rows);
        }
        Term unshifted = formula(head, rows, "the head", stack.settings().get("head"));
        Term scores = model.calibration()
                .map(calibration -> calibration.shifted(unshifted))
                .orElse(unshifted);
        Map<String, Term> outputs = new LinkedHashMap<>();
        outputs.put("scores", scores);
        model.calibration().ifPresent(calibration -> outputs.put("probabilities", calibration.probabilities(scores)));
        outputs.put(
                "label",
                Term.texts(model.classes()).pick(0, scores.apply("ArgMax", Map.of("axis", 1L, "keepdims", 0L))));
        return outputs;
    }

    private static Term formula(Layer layer, Term rows, String place, @Nullable Object settings) {
        try {
            return layer.formula(rows);
        } catch (NoFormulaException missing) {
            throw new InvalidInputException(
                    place + " (" + String.join(", ", types(settings).distinct().toList())
                            + ") cannot be exported, since it has an operation that is not written in ONNX's standard operators",
                    missing);
        }
    }

    /** Its type, and those of the layers in any branches. */
    private static Stream<String> types(@Nullable Object settings) {
        return switch (settings) {
            case Map<?, ?> map ->
                Stream.concat(
                        Stream.ofNullable(map.get("type")).map(String::valueOf),
                        map.values().stream().flatMap(Outputs::types));
            case List<?> list -> list.stream().flatMap(Outputs::types);
            case null, default -> Stream.empty();
        };
    }
}
