/** The driver that both CPU backends share: it cuts work into cache-sized pieces and spreads them over the thread budget. A backend supplies only single-threaded kernels, as {@link dev.sarm.cpu.CpuParts}. */
@NullMarked
package dev.sarm.cpu;

import org.jspecify.annotations.NullMarked;
