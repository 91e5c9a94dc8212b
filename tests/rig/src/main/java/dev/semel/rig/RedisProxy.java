package dev.semel.rig;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stands before a Redis and tells its clients, replicas and Sentinels apart, so that a fault can
 * strike one kind alone.
 */
public final class RedisProxy implements AutoCloseable {
  private static final Pattern REPLICA = Pattern.compile("listening-port\r\n\\$\\d+\r\n(\\d+)");
  private static final Pattern COMMAND = Pattern.compile("\\*\\d+\r\n\\$");
  private static final Pattern SENTINEL = Pattern.compile("SETNAME\r\n\\$\\d+\r\nsentinel-");

  private final ServerSocket server =
      Io.get(() -> new ServerSocket(Io.freePort(), 256, Io.loopback()));
  private final Set<Pair> pairs = ConcurrentHashMap.newKeySet();
  private final Map<Integer, Duration> lags = new ConcurrentHashMap<>();
  private final Queue<String> errors = new ConcurrentLinkedQueue<>();
  private volatile boolean cutOff;

  public int port() {
    return server.getLocalPort();
  }

  /** Starts to serve. The port is known before, as the server may have to announce it. */
  public RedisProxy before(RedisServer target) {
    daemon(() -> accept(target.port()));
    return this;
  }

  /** Keeps a replica that far behind. What it has yet to get is lost with the primary. */
  public void lag(RedisServer replica, Duration lag) {
    lags.put(replica.port(), lag);
  }

  /** From now on clients reach the server, and its replicas and Sentinels do not. */
  public void cutOff() {
    cutOff = true;
    pairs.stream().filter(Pair::isPeer).forEach(Pair::close);
  }

  /** Ends {@link #cutOff}. */
  public void mend() {
    cutOff = false;
  }

  /** The next commands on records reach the server, and get these errors in place of replies. */
  public void replyWith(String... errors) {
    this.errors.addAll(List.of(errors));
  }

  @Override
  public void close() {
    closeQuietly(server);
    pairs.forEach(Pair::close);
  }

  private void accept(int target) {
    try {
      while (true) {
        var pair = new Pair(server.accept());
        daemon(() -> pair.forwardRequests(target));
      }
    } catch (IOException closed) {
      // That is how it ends.
    }
  }

  private static void daemon(Runnable task) {
    var thread = new Thread(task, "redis-proxy");
    thread.setDaemon(true);
    thread.start();
  }

  private static void closeQuietly(Closeable socket) {
    try {
      socket.close();
    } catch (IOException alreadyBroken) {
      // There is nothing left to close.
    }
  }

  private record Chunk(byte[] bytes, long at) {}

  private final class Pair {
    private final BlockingQueue<Chunk> replies = new LinkedBlockingQueue<>();
    private final Socket near;
    private final Socket far = new Socket();
    private volatile int replicaPort;
    private volatile boolean fromSentinel;
    private volatile @Nullable String error;

    /**
     * Those that were sent with the one that fails, as a claim's journal entry is. Each gets one
     * line.
     */
    private volatile long commandsAhead;

    Pair(Socket near) {
      this.near = near;
      pairs.add(this);
    }

    boolean isPeer() {
      return fromSentinel || replicaPort != 0;
    }

    void forwardRequests(int target) {
      var buffer = new byte[65536];
      try {
        far.connect(new InetSocketAddress(Io.loopback(), target));
        far.setTcpNoDelay(true);
        near.setTcpNoDelay(true);
        daemon(this::collectReplies);
        daemon(this::deliverReplies);
        for (int count; (count = near.getInputStream().read(buffer)) > 0; ) {
          inspect(new String(buffer, 0, count, ISO_8859_1));
          if (cutOff && isPeer()) {
            break;
          }
          far.getOutputStream().write(buffer, 0, count);
        }
      } catch (IOException ended) {
        // Either side may close at any time.
      }
      close();
    }

    private void inspect(String request) {
      Matcher replica = REPLICA.matcher(request);
      if (replica.find()) {
        replicaPort = Integer.parseInt(replica.group(1));
      } else if (SENTINEL.matcher(request).find()) {
        fromSentinel = true;
      } else if (request.contains(":{")) {
        commandsAhead =
            COMMAND.matcher(request.substring(0, request.indexOf(":{"))).results().count() - 1;
        error = errors.poll();
      }
    }

    private void collectReplies() {
      var buffer = new byte[65536];
      try {
        for (int count; (count = far.getInputStream().read(buffer)) > 0; ) {
          String instead = error;
          error = null;
          byte[] reply =
              instead == null
                  ? Arrays.copyOf(buffer, count)
                  : Stream.concat(
                          new String(buffer, 0, count, ISO_8859_1).lines().limit(commandsAhead),
                          Stream.of("-" + instead))
                      .collect(Collectors.joining("\r\n", "", "\r\n"))
                      .getBytes(ISO_8859_1);
          replies.add(new Chunk(reply, System.nanoTime()));
        }
      } catch (IOException ended) {
        // The connection closes below.
      }
      replies.add(new Chunk(new byte[0], 0));
      if (replicaPort != 0) {
        close();
      }
    }

    private void deliverReplies() {
      try {
        for (Chunk next = replies.take(); next.bytes().length > 0; next = replies.take()) {
          while (!near.isClosed()
              && System.nanoTime() - next.at()
                  < lags.getOrDefault(replicaPort, Duration.ZERO).toNanos()) {
            LockSupport.parkNanos(2_000_000);
          }
          near.getOutputStream().write(next.bytes());
        }
      } catch (IOException | InterruptedException ended) {
        // The connection closes below.
      }
      close();
    }

    void close() {
      pairs.remove(this);
      closeQuietly(near);
      closeQuietly(far);
    }
  }
}
