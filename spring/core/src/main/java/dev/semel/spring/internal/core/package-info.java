/** Starts the one engine that requests and operations share, and drains it at shutdown. */
@NullMarked
package dev.semel.spring.internal.core;

import org.jspecify.annotations.NullMarked;
