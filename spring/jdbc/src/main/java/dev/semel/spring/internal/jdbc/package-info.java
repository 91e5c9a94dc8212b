/** Ties runs to the transactions of the application's own transaction manager. */
@NullMarked
package dev.semel.spring.internal.jdbc;

import org.jspecify.annotations.NullMarked;
