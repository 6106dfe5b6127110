/** What layers, heads and recipes share: settings, stored arrays, progress and random choices. */
@NullMarked
package dev.sarm.learn.support;

import org.jspecify.annotations.NullMarked;
