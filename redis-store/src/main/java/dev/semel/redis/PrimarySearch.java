package dev.semel.redis;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisConnectionException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.codec.StringCodec;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Finds the primary in a fixed list of servers. */
final class PrimarySearch {
  private PrimarySearch() {}

  /** Blocks. Of two primaries none is chosen, as Semel's nodes might not choose the same. */
  static RedisURI among(RedisClient client, List<RedisURI> nodes) {
    List<RedisURI> primaries =
        Answers.gather(
            nodes.stream().map(node -> ifPrimary(client, node)).toList(),
            "no listed server is a primary");
    if (primaries.size() > 1) {
      throw new RedisConnectionException(
          "several listed servers are primaries: " + primaries.stream().map(Address::of).toList());
    }
    return primaries.get(0);
  }

  private static CompletableFuture<RedisURI> ifPrimary(RedisClient client, RedisURI node) {
    return client
        .connectAsync(StringCodec.UTF8, node)
        .toCompletableFuture()
        .thenCompose(
            connection ->
                connection
                    .async()
                    .info("replication")
                    .whenComplete(
                        (info, failure) -> {
                          var unused = connection.closeAsync();
                        }))
        .thenApply(
            info -> {
              if (!new Info(info).text("role").equals("master")) {
                throw new RedisConnectionException(Address.of(node) + " is a replica");
              }
              return node;
            });
  }
}
