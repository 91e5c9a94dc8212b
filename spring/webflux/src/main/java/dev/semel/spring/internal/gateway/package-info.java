/**
 * What Spring Cloud Gateway needs behind the WebFlux filter. There the handler is a call to another
 * server, so a key's fate depends on whether the request went out.
 */
@NullMarked
package dev.semel.spring.internal.gateway;

import org.jspecify.annotations.NullMarked;
