package dev.semel.redis;

import io.lettuce.core.RedisURI;

/** Where a server is. Unlike a {@link RedisURI}, it holds no login. */
record Address(String host, int port) {
  static Address of(RedisURI uri) {
    return new Address(uri.getHost(), uri.getPort());
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
