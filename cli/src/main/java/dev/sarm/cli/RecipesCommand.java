package dev.sarm.cli;

import dev.sarm.learn.Recipe;
import dev.sarm.learn.support.Json;
import java.io.PrintWriter;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "recipes",
        description = "List the built-in recipes, or print one as a file to edit.",
        footer = {"%nExample:", "  sarm recipes sarm-fast > mine.json"})
final class RecipesCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Parameters(arity = "0..1", paramLabel = "NAME", description = "The recipe to print.")
    @Nullable
    String name;

    @Option(names = "--json", description = "Print the list as JSON.")
    boolean json;

    @Override
    public void run() {
        PrintWriter out = spec.commandLine().getOut();
        Stream<Recipe> all = Recipe.names().stream().map(Recipe::named);
        if (name != null) {
            out.println(Recipe.named(name).toJson());
        } else if (json) {
            out.println(Json.line(
                    all.map(recipe -> new TreeMap<>(Map.of("name", recipe.name(), "description", recipe.description())))
                            .toList()));
        } else {
            all.forEach(recipe -> out.printf("%-13s %s%n", recipe.name(), recipe.description()));
        }
    }
}
