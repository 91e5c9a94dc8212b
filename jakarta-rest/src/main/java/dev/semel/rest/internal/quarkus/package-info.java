/**
 * The front end on Quarkus REST, which Quarkus finds by itself. Whatever waits, for the request's
 * body or for the store, is moved to a worker thread. The resource method still runs where it would
 * without Semel. Two CDI interceptors record whether it was entered, since Quarkus validates its
 * parameters in another.
 */
@NullMarked
package dev.semel.rest.internal.quarkus;

import org.jspecify.annotations.NullMarked;
