/**
 * The servlet filter and its hooks. It turns a request into a call to the engine and a response
 * into bytes, and is the only package that sees {@code jakarta.servlet}.
 */
@NullMarked
package dev.semel.servlet;

import org.jspecify.annotations.NullMarked;
