/** Tests for whoever writes a store. Semel's own stores pass the same ones. */
@NullMarked
package dev.semel.testkit;

import org.jspecify.annotations.NullMarked;
