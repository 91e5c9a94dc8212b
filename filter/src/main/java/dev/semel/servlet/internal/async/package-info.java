/** Follows a request whose handler has called {@code startAsync}. No other request comes here. */
@NullMarked
package dev.semel.servlet.internal.async;

import org.jspecify.annotations.NullMarked;
