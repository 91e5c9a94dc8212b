/**
 * The front end for WebFlux. The way of a request starts in {@link
 * dev.semel.spring.internal.webflux.ReactiveGuard}. Nothing here may block, load a servlet type, or
 * call a method of {@code HttpHeaders} that Spring 6 inherits from {@code Map} and Spring 7 lacks.
 */
@NullMarked
package dev.semel.spring.internal.webflux;

import org.jspecify.annotations.NullMarked;
