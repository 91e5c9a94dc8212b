/**
 * Admits a call, holds its run, and ends it. It knows nothing of HTTP, and ties no run to a thread.
 *
 * <p>{@link dev.semel.internal.run.Admission} has a {@link dev.semel.internal.run.Claim} made. If a
 * record is there already, {@code Move.next} says what the call gets. If the claim wins, the front
 * end gets a {@link dev.semel.internal.run.Run}, calls the handler, and gives the run a {@code
 * Report}. {@code Fate.of} then says what becomes of the key, and nothing else does. The run's
 * {@code Hold}, a lease or a transaction, carries that out.
 */
@NullMarked
package dev.semel.internal.run;

import org.jspecify.annotations.NullMarked;
