/**
 * Keeps a request's body so that it can be read again, and digests it within a share of the heap.
 * Holds a response's body for its record, within another. Bodies that wait for somebody slow have
 * shares too, and go to files when those are full.
 */
@NullMarked
package dev.semel.internal.http.body;

import org.jspecify.annotations.NullMarked;
