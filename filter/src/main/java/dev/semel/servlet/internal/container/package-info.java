/** The workarounds for particular servlet containers. */
@NullMarked
package dev.semel.servlet.internal.container;

import org.jspecify.annotations.NullMarked;
