/**
 * Turns a request into a call to the engine, and a response into bytes. The way of a request starts
 * in {@link dev.semel.servlet.internal.Guard}. Nothing here is API.
 */
@NullMarked
package dev.semel.servlet.internal;

import org.jspecify.annotations.NullMarked;
