/**
 * A durable store in MySQL or MariaDB. With {@code transactional=true} its record commits with the
 * application's own writes, or not at all.
 */
@NullMarked
package dev.semel.mysql;

import org.jspecify.annotations.NullMarked;
