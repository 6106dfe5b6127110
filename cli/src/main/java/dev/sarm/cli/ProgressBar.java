package dev.sarm.cli;

import dev.sarm.io.support.TerminalText;
import dev.sarm.learn.Progress;
import java.io.PrintWriter;
import java.util.Locale;

/** Shows progress on standard error: a redrawn bar on a terminal, and otherwise one line for each slow stage. */
final class ProgressBar implements Progress {
    /** The launcher sets this, since Java cannot tell whether standard error is a terminal. */
    private static final boolean TERMINAL = Boolean.getBoolean("sarm.terminal");

    private static final int WIDTH = 30;
    private static final long REDRAW_NANOS = 100_000_000;
    private static final long LOG_NANOS = 10_000_000_000L;
    private static final double SLOW_SECONDS = 1;

    private final PrintWriter err;
    private long began;
    private long shown;

    ProgressBar(PrintWriter err) {
        this.err = err;
    }

    /** What removes a half-drawn bar. */
    static String clearLine() {
        return TERMINAL ? "\r\u001b[K" : "";
    }

    @Override
    public void update(String stage, long done, long total) {
        long now = System.nanoTime();
        if (done == 0) {
            began = shown = now;
            return;
        }
        double seconds = (now - began) / 1e9;
        boolean finished = done == total;
        if (finished ? seconds >= SLOW_SECONDS : now - shown >= (TERMINAL ? REDRAW_NANOS : LOG_NANOS)) {
            int filled = (int) (WIDTH * done / total);
            err.printf(
                    Locale.ROOT,
                    "%s%-20s [%s%s] %3d%% %6.1f s%s",
                    clearLine(),
                    TerminalText.line(stage),
                    "#".repeat(filled),
                    " ".repeat(WIDTH - filled),
                    100 * done / total,
                    seconds,
                    finished || !TERMINAL ? "\n" : "");
            shown = now;
        } else if (finished) {
            err.print(clearLine());
            err.flush();
        }
    }
}
