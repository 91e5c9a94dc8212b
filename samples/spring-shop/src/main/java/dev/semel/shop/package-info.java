/**
 * A small shop that uses each part of the starter once. It starts on an in-memory database and an
 * embedded broker.
 */
@NullMarked
package dev.semel.shop;

import org.jspecify.annotations.NullMarked;
