/**
 * Writes the application's values as JSON and reads them back: results, arguments, payloads and
 * exceptions.
 */
@NullMarked
package dev.semel.internal.json;

import org.jspecify.annotations.NullMarked;
