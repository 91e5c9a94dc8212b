/** The SQL of each operation, and the connections that it runs on. Nothing here is API. */
@NullMarked
package dev.semel.postgres.internal;

import org.jspecify.annotations.NullMarked;
