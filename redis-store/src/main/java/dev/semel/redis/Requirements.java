package dev.semel.redis;

import static java.util.stream.Collectors.joining;

import dev.semel.store.StoreException;
import java.util.List;

/**
 * Tries each command that the store needs, so that start-up can name all that is missing. A server
 * that evicts fails too.
 */
final class Requirements {
  private Requirements() {}

  @SuppressWarnings("NullAway") // The only value of Void is null.
  static Request<Void> check(String server, String namespace) {
    byte[][] keys = {Layout.shared(namespace, "probe")};
    return (connection, caller) ->
        Lua.INDEX
            .call(connection, caller, keys, Lua.text("try"))
            .handle(
                (failed, failure) -> {
                  if (failure == null) {
                    judge(server, failed.stream().map(Lua::textOf).toList());
                    connection
                        .keepers()
                        .eviction()
                        .ifPresent(
                            why -> {
                              throw new StoreException(StoreException.Kind.MISCONFIGURED, why);
                            });
                    return null;
                  }
                  throw Failures.isDenial(String.valueOf(Failures.unwrap(failure).getMessage()))
                      ? lacking(server, "~" + namespace + ":* +eval +evalsha")
                      : Failures.wrap(failure);
                });
  }

  /**
   * Each error follows its command. One that passes, as on a full server or a replica, is no fault.
   */
  private static void judge(String server, List<String> errors) {
    if (errors.stream().anyMatch(error -> error.matches("zrange .*syntax error.*"))) {
      throw new StoreException(
          StoreException.Kind.MISCONFIGURED,
          server + " is older than Redis 6.2, and cannot find lost runs. Upgrade it.");
    }
    String missing =
        errors.stream()
            .filter(Failures::isDenial)
            .map(error -> "+" + error.substring(0, error.indexOf(' ')))
            .collect(joining(" "));
    if (!missing.isEmpty()) {
      throw lacking(server, missing);
    }
  }

  private static StoreException lacking(String server, String missing) {
    return new StoreException(
        StoreException.Kind.MISCONFIGURED,
        "the user of " + server + " lacks rights. Grant it " + missing);
  }
}
