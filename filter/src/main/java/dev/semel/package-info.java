/** What a guarded run, a listener and an operator see of Semel. Nothing here depends on HTTP. */
@NullMarked
package dev.semel;

import org.jspecify.annotations.NullMarked;
