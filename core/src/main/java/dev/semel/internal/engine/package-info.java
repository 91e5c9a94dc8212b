/**
 * Decides whether a call runs, is replayed or is refused, and sees its result into the store. It
 * knows nothing of HTTP, and ties no run to a thread.
 */
@NullMarked
package dev.semel.internal.engine;

import org.jspecify.annotations.NullMarked;
