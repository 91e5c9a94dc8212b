/**
 * Transactions as Semel needs them, whether JDBC or a framework runs them, and the side of a store
 * that can write a record within one.
 */
@NullMarked
package dev.semel.internal.transaction;

import org.jspecify.annotations.NullMarked;
