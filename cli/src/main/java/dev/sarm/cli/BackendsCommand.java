package dev.sarm.cli;

import dev.sarm.backend.Backend;
import dev.sarm.backend.BackendStatus;
import dev.sarm.learn.support.Json;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "backends",
        description = "List the backends, and why any cannot run.",
        footer = {"%nExample:", "  sarm backends --json"})
final class BackendsCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Option(names = "--json", description = "Print a JSON list.")
    boolean json;

    @Override
    public void run() {
        PrintWriter out = spec.commandLine().getOut();
        List<BackendStatus> backends = Backend.installed();
        if (json) {
            out.println(Json.line(backends.stream().map(BackendsCommand::toJson).toList()));
            return;
        }
        for (BackendStatus backend : backends) {
            out.printf(
                    "%-8s %-12s %s%n",
                    backend.name(), backend.available() ? "available" : "unavailable", backend.detail());
        }
    }

    private static Map<String, Object> toJson(BackendStatus backend) {
        Map<String, Object> object = new LinkedHashMap<>();
        object.put("name", backend.name());
        object.put("available", backend.available());
        object.put("reason", backend.available() ? "" : backend.detail());
        object.put("description", backend.available() ? backend.detail() : "");
        return object;
    }
}
