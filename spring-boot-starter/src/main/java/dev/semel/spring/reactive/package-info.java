/** Semel on WebFlux: the hooks in their reactive forms. None of them may block. */
@NullMarked
package dev.semel.spring.reactive;

import org.jspecify.annotations.NullMarked;
