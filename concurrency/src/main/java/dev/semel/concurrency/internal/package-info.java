/** How locks are taken, kept and tied to transactions. Nothing here is API. */
@NullMarked
package dev.semel.concurrency.internal;

import org.jspecify.annotations.NullMarked;
