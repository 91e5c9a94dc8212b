/**
 * A durable store in PostgreSQL. With {@code transactional=true} its record commits with the
 * application's own writes, or not at all.
 */
@NullMarked
package dev.semel.postgres;

import org.jspecify.annotations.NullMarked;
