/** Reads a servlet request's body for the fingerprint, and gives it back to the handler. */
@NullMarked
package dev.semel.servlet.internal.request;

import org.jspecify.annotations.NullMarked;
