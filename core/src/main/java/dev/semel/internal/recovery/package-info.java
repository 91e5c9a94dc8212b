/**
 * Looks after runs in doubt. Each node's {@code Sweeper} lists the runs whose node is gone, and
 * offers those that are due to the {@code Resumer}. {@code Operator} has the changes that a person
 * may make.
 */
@NullMarked
package dev.semel.internal.recovery;

import org.jspecify.annotations.NullMarked;
