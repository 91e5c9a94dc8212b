/** The names of records and their stored bytes. What a release has stored depends on all of it. */
@NullMarked
package dev.semel.internal.record;

import org.jspecify.annotations.NullMarked;
