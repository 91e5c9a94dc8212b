/** What the parts of the Spring integration share. Nothing in or below this package is API. */
@NullMarked
package dev.semel.spring.internal;

import org.jspecify.annotations.NullMarked;
