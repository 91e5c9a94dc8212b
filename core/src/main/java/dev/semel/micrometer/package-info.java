/** Semel's metrics and spans for an application that has Micrometer and no Spring Boot. */
@NullMarked
package dev.semel.micrometer;

import org.jspecify.annotations.NullMarked;
