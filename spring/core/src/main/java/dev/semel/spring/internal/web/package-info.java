/** What Spring MVC and WebFlux share: the routes that handlers declare, and their checks. */
@NullMarked
package dev.semel.spring.internal.web;

import org.jspecify.annotations.NullMarked;
