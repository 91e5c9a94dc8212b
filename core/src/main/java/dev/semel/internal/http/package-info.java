/**
 * What HTTP means to Semel, on any server: routes, keys, callers, refusals, stored responses, and
 * what the end of a run does to its key. It knows no servlet type.
 */
@NullMarked
package dev.semel.internal.http;

import org.jspecify.annotations.NullMarked;
