package dev.sarm.cpu;

import dev.sarm.tensor.SparseCodes;
import java.util.BitSet;
import java.util.List;

/** What a coder found for consecutive blocks of signals, as in {@link Coded}. */
record BlockCodes(List<SparseCodes> blocks, BitSet unresolved) {}
