/**
 * Bytes and digests, for Semel's own modules. Nothing in or below this package is API, and any
 * release may change it.
 */
@NullMarked
package dev.semel.internal;

import org.jspecify.annotations.NullMarked;
