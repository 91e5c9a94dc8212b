/** Metrics, health and the Actuator endpoint, each only when its library is there. */
@NullMarked
package dev.semel.spring.internal.operators;

import org.jspecify.annotations.NullMarked;
