package dev.semel.redis;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.semel.store.StoreException;
import io.lettuce.core.RedisCommandExecutionException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Sends requests, and tells the connector of links that fail them. */
final class Commands {
  /** A primary that has no replicas may be one that they, and its address, have left. */
  private static final long WITHOUT_REPLICAS = SECONDS.toNanos(2);

  private final Server server;
  private final Connector connector;

  Commands(Server server) {
    this.server = server;
    connector = new Connector(server);
  }

  <T> CompletableFuture<T> send(Request<T> request) {
    var command = new Command<>(request);
    command.start();
    return command;
  }

  void close() {
    connector.close();
  }

  @Override
  public String toString() {
    return server.name();
  }

  /** A request and its answer. It is sent a second time if its connection closes under it. */
  private final class Command<T> extends CompletableFuture<T> {
    private final long startedAt = System.nanoTime();
    private final Request<T> request;
    private volatile @Nullable Link link;
    private volatile boolean resent;

    /** Whichever comes first decides: sending the request, or the caller giving up. */
    private final AtomicBoolean queued = new AtomicBoolean(true);

    Command(Request<T> request) {
      this.request = request;
    }

    /** This is how a caller gives up, which may be the only sign of a dead connection. */
    @Override
    public boolean completeExceptionally(Throwable reason) {
      Link used = link;
      if (!isDone()
          && used != null
          && !request.waitsForReplicas()
          && (server.isCluster() || used.isSilentSince(startedAt))) {
        connector.suspect(used);
      }
      if (queued.compareAndSet(true, false)) {
        return super.completeExceptionally(
            new StoreException(
                StoreException.Kind.REFUSED, server.name() + " did not answer in time", reason));
      }
      return super.completeExceptionally(reason);
    }

    void start() {
      Link chosen = connector.link();
      if (!chosen.enter()) {
        fail(StoreException.Kind.REFUSED, server.name() + " has too many commands to answer", null);
        return;
      }
      link = chosen;
      var unused =
          chosen
              .ready()
              .whenComplete(
                  (connection, failure) -> {
                    if (failure == null
                        && !isDone()
                        && (resent || queued.compareAndSet(true, false))) {
                      sendOn(chosen, connection);
                      return;
                    }
                    chosen.leave();
                    if (failure != null) {
                      fail(
                          Failures.ofConnecting(failure),
                          "cannot connect to " + server.name() + ": " + Failures.reason(failure),
                          failure);
                    }
                  });
    }

    private void sendOn(Link used, Connection connection) {
      CompletionStage<T> reply;
      try {
        reply = request.sendOn(connection, this);
      } catch (RuntimeException e) {
        reply = failedFuture(e);
      }
      var unused =
          reply.whenComplete(
              (answer, failure) -> {
                used.leave();
                if (failure == null) {
                  complete(answer);
                } else {
                  failed(used, Failures.unwrap(failure));
                }
              });
    }

    private void failed(Link used, Throwable failure) {
      if (failure instanceof StoreException) {
        super.completeExceptionally(failure);
        return;
      }
      if (failure instanceof RedisCommandExecutionException) {
        StoreException.Kind kind = Failures.ofReply(failure);
        if (kind != StoreException.Kind.FULL && kind != StoreException.Kind.UNREADABLE) {
          connector.suspect(used);
        }
        // A cluster client sends commands again by itself, so this may answer a second copy.
        boolean unsure = kind == StoreException.Kind.REFUSED && server.isCluster();
        fail(
            unsure ? StoreException.Kind.UNSURE : kind,
            server.name() + " answered: " + Failures.reason(failure),
            failure);
        return;
      }
      if (failure instanceof Unconfirmed unconfirmed) {
        unconfirmed(used, unconfirmed);
        return;
      }
      if (!server.isCluster()) {
        // After a reset the connection counts as open for a moment, and would refuse the second
        // copy.
        used.condemn();
      }
      sendAgain(
          used,
          "lost the connection to " + server.name() + ": " + Failures.reason(failure),
          failure);
    }

    private void unconfirmed(Link used, Unconfirmed failure) {
      String message = server.name() + " " + failure.getMessage();
      if (failure.why() == Unconfirmed.Cause.CONNECTION) {
        sendAgain(used, message, failure);
        return;
      }
      if (failure.why() == Unconfirmed.Cause.TOO_FEW && used.isOlderThan(WITHOUT_REPLICAS)) {
        connector.suspect(used);
      }
      fail(
          request.hasWritten() ? StoreException.Kind.UNSURE : StoreException.Kind.REFUSED,
          message,
          null);
    }

    private void sendAgain(Link used, String message, Throwable failure) {
      connector.suspect(used);
      if (!resent && !isDone()) {
        resent = true;
        start();
      } else {
        fail(StoreException.Kind.UNSURE, message, failure);
      }
    }

    /** Whatever stopped the second copy, the first may have been applied. */
    private void fail(StoreException.Kind kind, String message, @Nullable Throwable cause) {
      super.completeExceptionally(
          new StoreException(resent ? StoreException.Kind.UNSURE : kind, message, cause));
    }
  }
}
