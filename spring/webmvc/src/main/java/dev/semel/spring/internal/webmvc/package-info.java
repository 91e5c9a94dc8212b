/** Puts the filter in front of Spring MVC, and tells it what only Spring knows of a handler. */
@NullMarked
package dev.semel.spring.internal.webmvc;

import org.jspecify.annotations.NullMarked;
