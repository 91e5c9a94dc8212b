/**
 * Reduces JSON, forms and multipart bodies to a digest of their value, and picks out key fields.
 * Whatever is malformed or ambiguous is left to be compared by its bytes.
 */
@NullMarked
package dev.semel.internal.content;

import org.jspecify.annotations.NullMarked;
