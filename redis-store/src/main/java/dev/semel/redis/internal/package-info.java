/** Opens the Redis store for the {@code store} setting. Not API. */
@NullMarked
package dev.semel.redis.internal;

import org.jspecify.annotations.NullMarked;
