package dev.sarm.learn.formula;

/** An operation of a layer is not written in standard operators. Whoever knows the layer's name reports it. */
public final class NoFormulaException extends RuntimeException {
    private static final long serialVersionUID = 1;
}
