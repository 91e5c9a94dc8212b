/**
 * A store in Redis or Valkey: standalone, Sentinel or Cluster. Each operation is one script call,
 * in one round trip.
 */
@NullMarked
package dev.semel.redis;

import org.jspecify.annotations.NullMarked;
