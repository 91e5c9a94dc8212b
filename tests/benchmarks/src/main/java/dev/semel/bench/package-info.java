/**
 * One application, guarded in several ways, and the programs that measure it. {@code scripts/bench}
 * starts them.
 */
@NullMarked
package dev.semel.bench;

import org.jspecify.annotations.NullMarked;
