/**
 * The side of a store that lists unsettled runs, and keeps the steps of those that can be resumed.
 */
@NullMarked
package dev.semel.internal.recovery;

import org.jspecify.annotations.NullMarked;
