/**
 * Reads the properties, chooses the store and starts the engine. Nothing in or below this package
 * is API.
 */
@NullMarked
package dev.semel.spring.internal;

import org.jspecify.annotations.NullMarked;
