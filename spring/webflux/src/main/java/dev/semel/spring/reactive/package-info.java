/** Semel on WebFlux: the hooks and the steps in their reactive forms. None of them may block. */
@NullMarked
package dev.semel.spring.reactive;

import org.jspecify.annotations.NullMarked;
