/**
 * Puts the parts together for one store, and starts and stops them. Front ends and locks enter
 * here.
 */
@NullMarked
package dev.semel.internal.engine;

import org.jspecify.annotations.NullMarked;
