/** The advice behind the annotations on bean methods. */
@NullMarked
package dev.semel.spring.internal.methods;

import org.jspecify.annotations.NullMarked;
