/** The runnable gateway: flags, and one route that changes as little as it can. */
@NullMarked
package dev.semel.gateway;

import org.jspecify.annotations.NullMarked;
