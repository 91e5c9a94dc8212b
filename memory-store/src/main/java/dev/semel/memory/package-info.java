/**
 * A store in the heap of one JVM. It suits tests, demos and a single node that may forget its keys.
 */
@NullMarked
package dev.semel.memory;

import org.jspecify.annotations.NullMarked;
