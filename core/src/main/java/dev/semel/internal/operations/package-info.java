/**
 * The guard for code that has no HTTP request. It turns a key into a call to the engine, and a
 * result into JSON.
 */
@NullMarked
package dev.semel.internal.operations;

import org.jspecify.annotations.NullMarked;
