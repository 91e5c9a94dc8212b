/**
 * A checkout form and a webhook receiver. Their code knows nothing of Semel, which is all in {@code
 * web.xml}.
 */
@NullMarked
package dev.semel.war;

import org.jspecify.annotations.NullMarked;
