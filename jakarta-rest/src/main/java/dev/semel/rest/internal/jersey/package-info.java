/**
 * The front end on Jersey. It watches the call of each resource method, and stands between Jersey
 * and its container, where a response has its final headers and bytes.
 */
@NullMarked
package dev.semel.rest.internal.jersey;

import org.jspecify.annotations.NullMarked;
