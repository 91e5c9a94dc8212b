/**
 * Meters and spans for an application that has Micrometer. Nothing else in the core loads its
 * classes.
 */
@NullMarked
package dev.semel.internal.micrometer;

import org.jspecify.annotations.NullMarked;
