/** PostgreSQL's dialect of the shared SQL store. Nothing here is API. */
@NullMarked
package dev.semel.postgres.internal;

import org.jspecify.annotations.NullMarked;
