package dev.sarm.learn.cluster;

import dev.sarm.backend.Workspace;
import dev.sarm.learn.Progress;
import dev.sarm.learn.Recipe;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Pipeline;
import dev.sarm.learn.flow.Shard;
import dev.sarm.learn.flow.Shards;
import dev.sarm.learn.support.Json;
import dev.sarm.learn.support.Settings;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Fitted layers, and the head that is still to be fitted on them, as plain data for other machines.
 *
 * @param manifest JSON
 */
public record HeadPlan(String manifest, Map<String, Tensor> arrays) {
    /** The plan for a recipe, given as JSON with every setting decided. */
    public static HeadPlan of(String recipe, Shape input, List<String> classes, Map<String, Tensor> arrays) {
        return new HeadPlan(
                Json.line(Map.of(
                        "recipe",
                        recipe,
                        "input",
                        Arrays.stream(input.extents()).boxed().toList(),
                        "classes",
                        classes)),
                Map.copyOf(arrays));
    }

    /**
     * The worker for one part of the training data. It lives as long as the workspace.
     *
     * @param place says which part these features are
     */
    public Shards.Worker open(Workspace workspace, Dataset part, Function<Features, Shard> place) {
        return Settings.read(
                Json.parse(manifest.getBytes(StandardCharsets.UTF_8), "the plan"), "the plan", settings -> {
                    Recipe recipe = Recipe.parse(settings.text("recipe"));
                    Shape input = settings.shape("input");
                    Features features = new Pipeline(workspace, input, recipe.layers(input, arrays))
                            .over(part.samples(), Progress.NONE);
                    return recipe.openHead(
                            place.apply(features),
                            part.labels().among(settings.list("classes", String.class, "names")));
                });
    }
}
