/**
 * Semel inside a Jakarta REST application. On Jersey, register an {@link
 * dev.semel.rest.IdempotencyFeature}. On Quarkus the dependency is enough.
 */
@NullMarked
package dev.semel.rest;

import org.jspecify.annotations.NullMarked;
