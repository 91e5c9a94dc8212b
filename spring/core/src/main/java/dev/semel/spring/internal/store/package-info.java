/** Chooses the store, and finds the application's own Redis. */
@NullMarked
package dev.semel.spring.internal.store;

import org.jspecify.annotations.NullMarked;
