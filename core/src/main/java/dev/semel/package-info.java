/**
 * Runs a function at most once, through {@link dev.semel.Semel}, and holds what handlers, listeners
 * and operators see of a run. Nothing here depends on HTTP.
 */
@NullMarked
package dev.semel;

import org.jspecify.annotations.NullMarked;
