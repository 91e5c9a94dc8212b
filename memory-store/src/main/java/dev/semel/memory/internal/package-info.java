/** Opens the memory store for the {@code store} setting. Not API. */
@NullMarked
package dev.semel.memory.internal;

import org.jspecify.annotations.NullMarked;
