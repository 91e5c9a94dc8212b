/** A store in Redis or Valkey: standalone, Sentinel or Cluster. */
@NullMarked
package dev.semel.redis;

import org.jspecify.annotations.NullMarked;
