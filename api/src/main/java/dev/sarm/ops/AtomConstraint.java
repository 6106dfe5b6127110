package dev.sarm.ops;

/** The set in which a learner keeps each atom. */
public enum AtomConstraint {
    /** Unit norm. */
    UNIT,
    /** Unit norm, and no value below zero. */
    NON_NEGATIVE
}
