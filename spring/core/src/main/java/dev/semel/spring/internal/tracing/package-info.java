/** Puts decisions and steps into the application's traces. */
@NullMarked
package dev.semel.spring.internal.tracing;

import org.jspecify.annotations.NullMarked;
