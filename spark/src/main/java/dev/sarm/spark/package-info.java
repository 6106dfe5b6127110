/** Spark ML estimators and transformers. Tasks run the same learners and backends as one machine does. */
@NullMarked
package dev.sarm.spark;

import org.jspecify.annotations.NullMarked;
