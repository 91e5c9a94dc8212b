/**
 * One step of a resumable run. {@code StepCalls} brings the methods of {@link dev.semel.Steps} down
 * to a few, {@code StepFlow} skips the step or runs it, and the {@code Journal} writes what became
 * of it.
 */
@NullMarked
package dev.semel.internal.steps;

import org.jspecify.annotations.NullMarked;
