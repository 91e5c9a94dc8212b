/**
 * Gets calls to the store in time, sends no more than it can answer, and sends the end of a run
 * again until it lands.
 */
@NullMarked
package dev.semel.internal.delivery;

import org.jspecify.annotations.NullMarked;
