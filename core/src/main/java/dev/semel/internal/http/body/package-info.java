/**
 * Keeps a request's body so that it can be read again, and digests it within a share of the heap.
 * Holds a response's body for its record, within another.
 */
@NullMarked
package dev.semel.internal.http.body;

import org.jspecify.annotations.NullMarked;
