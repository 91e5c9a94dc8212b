/** Contracts for the internal side of Semel's own stores. Any release may change them. */
@NullMarked
package dev.semel.testkit.internal;

import org.jspecify.annotations.NullMarked;
