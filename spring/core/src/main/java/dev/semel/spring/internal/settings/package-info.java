/** Reads the {@code semel.*} properties and the attributes of annotations, and checks them. */
@NullMarked
package dev.semel.spring.internal.settings;

import org.jspecify.annotations.NullMarked;
