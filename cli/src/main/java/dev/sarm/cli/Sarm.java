package dev.sarm.cli;

import dev.sarm.backend.Backend;
import dev.sarm.io.support.Destination;
import dev.sarm.io.support.TerminalText;
import dev.sarm.spi.DeviceException;
import dev.sarm.tensor.InvalidInputException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The {@code sarm} command. It exits with 0 on success, 2 on bad input and 1 on any other failure. */
@Command(
        name = "sarm",
        description = "Sparse coding, and image classifiers that need no back-propagation.",
        footer = {
            "%nExamples:",
            "  sarm demo",
            "  sarm train photos/ --holdout 0.2 -o model.sarm",
            "  sarm predict model.sarm new.jpg",
            "%nEach command has its own --help."
        })
public final class Sarm {
    private static final List<Class<?>> COMMANDS = List.of(
            DemoCommand.class,
            BackendsCommand.class,
            RecipesCommand.class,
            TrainCommand.class,
            SearchCommand.class,
            EvaluateCommand.class,
            PredictCommand.class,
            FeaturesCommand.class,
            LearnCommand.class,
            EncodeCommand.class,
            ReconstructCommand.class,
            DenoiseCommand.class,
            InpaintCommand.class,
            ShowCommand.class,
            ExportCommand.class,
            CompletionCommand.class);
    private static final int FAILURE = 1;
    private static final int BAD_INPUT = 2;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    private Sarm() {}

    public static void main(String[] arguments) throws InterruptedException, IOException {
        // Each spares picocli a search through all the jars, for types that no option has.
        System.setProperty("picocli.disable.closures", "true");
        System.setProperty("picocli.converters.excludes", "java.(sql|time).*");
        Thread loading = new Thread(() -> loadBackendFor(arguments));
        loading.start();
        int status = run(
                new PrintWriter(System.out, false, StandardCharsets.UTF_8),
                Destination.of(Destination.STANDARD_OUTPUT).isTerminal(),
                new PrintWriter(System.err, true, StandardCharsets.UTF_8),
                arguments);
        loading.join();
        System.exit(status);
    }

    /** The backend's libraries load while the arguments are parsed and a model is read, which take about as long. */
    private static void loadBackendFor(String[] arguments) {
        if (computingCommand(arguments).isPresent()) {
            Matcher named = Pattern.compile(" --backend[ =](\\S*)").matcher(String.join(" ", arguments));
            try {
                ComputingCommand.backend(named.find() ? named.group(1) : null);
            } catch (InvalidInputException | IllegalStateException unavailable) {
                // The command asks again, and reports it.
            }
        }
    }

    private static Optional<Class<?>> computingCommand(String[] arguments) {
        for (Class<?> type : COMMANDS) {
            if (arguments.length > 0
                    && ComputingCommand.class.isAssignableFrom(type)
                    && type.getAnnotation(Command.class).name().equals(arguments[0])) {
                return Optional.of(type);
            }
        }
        return Optional.empty();
    }

    static int run(PrintWriter out, PrintWriter err, String... arguments) {
        return run(out, false, err, arguments);
    }

    static int run(PrintWriter out, boolean outIsTerminal, PrintWriter err, String... arguments) {
        CommandLine command = new CommandLine(new Sarm());
        // Reflecting on every command's options would take a tenth of a second.
        computingCommand(arguments)
                .<List<Class<?>>>map(List::of)
                .orElse(COMMANDS)
                .forEach(command::addSubcommand);
        command.setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionStrategy(parsed -> execute(parsed, outIsTerminal ? harmless(out) : out, err))
                .setParameterExceptionHandler((misuse, given) -> reportMisuse(misuse, given.length == 0, err))
                .setExecutionExceptionHandler((failure, line, parsed) -> report(failure, err));
        command.getCommandSpec().version("sarm " + Backend.class.getPackage().getImplementationVersion());
        try {
            int status = command.execute(arguments);
            return out.checkError() ? fail(err, FAILURE, "cannot write to standard output") : status;
        } catch (OutOfMemoryError full) {
            return fail(
                    err,
                    FAILURE,
                    "out of memory (" + full.getMessage() + "); allow more with, for example, JAVA_OPTS=-Xmx8g");
        }
    }

    /** Help is printed as it is, in colour. What a command prints goes to standard error if an output has taken its place. */
    private static int execute(ParseResult parsed, PrintWriter out, PrintWriter err) {
        Integer helped = CommandLine.executeHelpRequest(parsed);
        if (helped != null) {
            return helped;
        }
        PrintWriter printed = parsed.hasSubcommand() && namesStandardOutput(parsed.subcommand()) ? harmless(err) : out;
        parsed.commandSpec().commandLine().setOut(printed);
        try {
            return new CommandLine.RunLast().execute(parsed);
        } finally {
            printed.flush();
        }
    }

    private static boolean namesStandardOutput(ParseResult command) {
        for (OptionSpec option : command.matchedOptions()) {
            try {
                if (option.getValue() instanceof Path file
                        && Destination.of(file).isStandardOutput()) {
                    return true;
                }
            } catch (IOException | InvalidInputException unusable) {
                // The command reports it when it comes to the file.
            }
        }
        return false;
    }

    private static PrintWriter harmless(PrintWriter terminal) {
        return new PrintWriter(new TerminalText(terminal));
    }

    private static int reportMisuse(ParameterException misuse, boolean noArguments, PrintWriter err) {
        if (noArguments) {
            misuse.getCommandLine().usage(err);
            return BAD_INPUT;
        }
        return fail(
                err,
                BAD_INPUT,
                misuse.getMessage() + "; see '"
                        + misuse.getCommandLine().getCommandSpec().qualifiedName() + " --help'");
    }

    private static int report(Exception thrown, PrintWriter err) {
        Exception failure = thrown instanceof UncheckedIOException unchecked
                ? Objects.requireNonNull(unchecked.getCause())
                : thrown;
        if (failure instanceof NoSuchFileException missing) {
            return fail(err, BAD_INPUT, missing.getFile() + ": no such file");
        }
        if (failure instanceof AccessDeniedException denied) {
            return fail(err, BAD_INPUT, denied.getFile() + ": permission denied");
        }
        if (failure instanceof InvalidInputException
                || failure instanceof ArithmeticException
                || failure instanceof FileSystemException) {
            return fail(err, BAD_INPUT, failure.getMessage());
        }
        if (failure instanceof IOException || failure instanceof DeviceException) {
            return fail(err, FAILURE, failure.getMessage());
        }
        failure.printStackTrace(harmless(err));
        err.flush();
        return FAILURE;
    }

    private static int fail(PrintWriter err, int status, @Nullable String message) {
        err.println(ProgressBar.clearLine() + "sarm: " + TerminalText.line(String.valueOf(message)));
        return status;
    }
}
