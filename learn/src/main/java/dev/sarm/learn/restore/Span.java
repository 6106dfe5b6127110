package dev.sarm.learn.restore;

/** A range of rows or of columns. */
record Span(int first, int count) {
    /** One of so many even pieces of a length. */
    static Span piece(int index, int pieces, int length) {
        int first = (int) ((long) index * length / pieces);
        return new Span(first, (int) ((index + 1L) * length / pieces) - first);
    }

    int end() {
        return first + count;
    }

    /** With margins, as far as the length allows. */
    Span widened(int before, int after, int length) {
        int start = Math.max(0, first - before);
        return new Span(start, Math.min(length - end(), after) + end() - start);
    }
}
