/**
 * The servlet filter, its hooks, and the calls for operators. Only this package and the one below
 * it see {@code jakarta.servlet}.
 */
@NullMarked
package dev.semel.servlet;

import org.jspecify.annotations.NullMarked;
