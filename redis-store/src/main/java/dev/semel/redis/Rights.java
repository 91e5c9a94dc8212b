package dev.semel.redis;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.stream.Collectors.joining;

import dev.semel.store.StoreException;
import java.util.List;

/** Whether the user may run the commands that the list and steps need. Records need fewer. */
final class Rights {
  private enum Known {
    NOT_YET,
    GRANTED,
    LACKING
  }

  private final String server;
  private volatile Known known = Known.NOT_YET;

  Rights(String server) {
    this.server = server;
  }

  /** Stays true until {@link #require} finds them granted, which every sweep tries. */
  boolean areLacking() {
    return known == Known.LACKING;
  }

  /** Whether this is the refusal of a command, which is then remembered. */
  boolean explain(Throwable failure) {
    boolean denied = Failures.isDenial(String.valueOf(Failures.unwrap(failure).getMessage()));
    if (denied) {
      known = Known.LACKING;
    }
    return denied;
  }

  /** The request, or a failure that names each missing right. */
  <T> Request<T> require(String namespace, Request<T> request) {
    return Request.lazy(() -> known == Known.GRANTED ? Request.answer(true) : check(namespace))
        .then(granted -> request);
  }

  /** The same, also when a right has been taken away since it was found granted. */
  <T> Request<T> watch(String namespace, Request<T> request) {
    return require(
        namespace,
        (connection, caller) ->
            request
                .sendOn(connection, caller)
                .exceptionallyCompose(
                    failure ->
                        explain(failure)
                            ? check(namespace)
                                .sendOn(connection, caller)
                                .thenCompose(granted -> failedFuture(failure))
                            : failedFuture(failure)));
  }

  private Request<Boolean> check(String namespace) {
    byte[][] keys = {Layout.shared(namespace, "probe")};
    return (connection, caller) ->
        Lua.INDEX
            .call(connection, caller, keys, Lua.text("try"))
            .handle(
                (failed, failure) -> {
                  if (failure == null) {
                    return judge(failed);
                  }
                  if (explain(failure)) {
                    throw lacking("~" + namespace + ":* +eval +evalsha");
                  }
                  throw Failures.wrap(failure);
                });
  }

  private boolean judge(List<Object> failed) {
    String missing =
        failed.stream()
            .map(Lua::textOf)
            .filter(Failures::isDenial)
            .map(error -> "+" + error.substring(0, error.indexOf(' ')))
            .collect(joining(" "));
    known = missing.isEmpty() ? Known.GRANTED : Known.LACKING;
    if (!missing.isEmpty()) {
      throw lacking(missing);
    }
    return true;
  }

  private StoreException lacking(String missing) {
    return new StoreException(
        StoreException.Kind.MISCONFIGURED,
        "the user of "
            + server
            + " lacks rights that the list of unsettled runs and steps need. Grant it "
            + missing);
  }
}
