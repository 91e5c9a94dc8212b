/**
 * Keeps two different writes from overwriting each other: by a version that the write itself
 * checks, or by a lock that lasts until the write has committed.
 */
@NullMarked
package dev.semel.concurrency;

import org.jspecify.annotations.NullMarked;
