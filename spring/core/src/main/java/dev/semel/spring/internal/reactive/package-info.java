/** Runs and steps in Reactor's terms, for WebFlux and for methods. It needs no web stack. */
@NullMarked
package dev.semel.spring.internal.reactive;

import org.jspecify.annotations.NullMarked;
