/**
 * What the SQL stores share: threads, connections, the purge and the set-up of the table. A
 * database adds a {@link dev.semel.sql.internal.Dialect}. Nothing here is API.
 */
@NullMarked
package dev.semel.sql.internal;

import org.jspecify.annotations.NullMarked;
