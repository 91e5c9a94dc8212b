/** Stops start-up where an annotation or a setting would have no effect. */
@NullMarked
package dev.semel.spring.internal.checks;

import org.jspecify.annotations.NullMarked;
