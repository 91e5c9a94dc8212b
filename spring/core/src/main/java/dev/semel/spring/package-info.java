/** Semel in Spring Boot: the annotations, and the auto-configuration that acts on them. */
@NullMarked
package dev.semel.spring;

import org.jspecify.annotations.NullMarked;
