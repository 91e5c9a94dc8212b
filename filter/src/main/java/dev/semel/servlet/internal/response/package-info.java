/** Records the handler's response, and replays a stored one. */
@NullMarked
package dev.semel.servlet.internal.response;

import org.jspecify.annotations.NullMarked;
