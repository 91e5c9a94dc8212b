package dev.semel.rig;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A TCP relay on loopback that can be slow or narrow, be cut, fall silent, lose a reply or hold a
 * request.
 */
public final class Relay implements AutoCloseable {
  private final ServerSocket server = Io.get(() -> new ServerSocket(0, 256, Io.loopback()));
  private final Set<Pair> pairs = ConcurrentHashMap.newKeySet();
  private final AtomicReference<@Nullable String> loseReplyTo = new AtomicReference<>();
  private final AtomicReference<@Nullable Sequence> loseReplyIn = new AtomicReference<>();
  private final AtomicReference<@Nullable String> holdRequest = new AtomicReference<>();
  private final AtomicReference<@Nullable String> repeatRequest = new AtomicReference<>();
  private final CountDownLatch held = new CountDownLatch(1);
  private final CountDownLatch letHeldGo = new CountDownLatch(1);
  private final CountDownLatch heldAnswered = new CountDownLatch(1);
  private final AtomicInteger roundTrips = new AtomicInteger();
  private final AtomicInteger lostReplies = new AtomicInteger();
  private final AtomicLong requestsPassedAt = new AtomicLong(System.nanoTime());
  private final AtomicLong repliesPassedAt = new AtomicLong(System.nanoTime());
  private volatile long bitsPerSecond = Long.MAX_VALUE;
  private final AtomicReference<@Nullable String> countFrom = new AtomicReference<>();
  private volatile int requestsToPass;
  private volatile int target;
  private volatile boolean down;
  private volatile long delayNanos;

  public Relay(int target) {
    this.target = target;
    daemon(this::accept);
  }

  public int port() {
    return server.getLocalPort();
  }

  /** New connections go to another server, as behind an address that has moved. */
  public void redirect(int port) {
    target = port;
  }

  /** Delays each reply. Replies overlap, as on a long cable. */
  public void delay(Duration delay) {
    delayNanos = delay.toNanos();
  }

  /** Limits each direction to that rate, which all connections share. */
  public void narrow(long bitsPerSecond) {
    this.bitsPerSecond = bitsPerSecond;
  }

  /** Closes all connections, and refuses new ones until it is mended. */
  public void cut() {
    down = true;
    dropConnections();
  }

  public void dropConnections() {
    pairs.forEach(Pair::close);
  }

  /** Today's connections stay open and carry nothing. New ones work. */
  public void silence() {
    pairs.forEach(pair -> pair.silent = true);
  }

  public void mend() {
    down = false;
    delayNanos = 0;
    bitsPerSecond = Long.MAX_VALUE;
    loseReplyTo.set(null);
    loseReplyIn.set(null);
    countFrom.set(null);
    pairs.forEach(pair -> pair.countdown.set(-1));
  }

  /** The next request that holds this text arrives, and its connection closes before the reply. */
  public void loseReplyTo(String text) {
    loseReplyTo.set(text);
  }

  /**
   * The same, but only on the next connection that carries the earlier text. So a background call
   * with similar words cannot take the fault.
   */
  public void loseReplyTo(String text, String earlier) {
    loseReplyIn.set(new Sequence(earlier, text));
  }

  /**
   * The next connection that carries the text loses the reply to a request: with 0 to that very
   * one, with 1 to its next, and so on.
   */
  public void loseReplyAfter(int requests, String text) {
    requestsToPass = requests;
    countFrom.set(text);
  }

  /** The next request that holds this text arrives twice, the first time from another socket. */
  public void repeat(String text) {
    repeatRequest.set(text);
  }

  /** The next request that holds this text stays here until {@link #deliverHeld}. */
  public void hold(String text) {
    holdRequest.set(text);
  }

  public void awaitHeld() {
    Wait.on(held);
  }

  /** Delivers the held request, and waits until the server has answered it. */
  public void deliverHeld() {
    letHeldGo.countDown();
    Wait.on(heldAnswered);
  }

  /** How often a reply has followed a request, apart from the Redis store's watch with INFO. */
  public int roundTrips() {
    return roundTrips.get();
  }

  public int lostReplies() {
    return lostReplies.get();
  }

  @Override
  public void close() {
    cut();
    closeQuietly(server);
  }

  private void accept() {
    while (!server.isClosed()) {
      try {
        var pair = new Pair(server.accept());
        daemon(pair::run);
      } catch (IOException closed) {
        return;
      }
    }
  }

  private static boolean takes(AtomicReference<@Nullable String> trigger, byte[] request) {
    String text = trigger.get();
    return text != null
        && new String(request, ISO_8859_1).contains(text)
        && trigger.compareAndSet(text, null);
  }

  private void sendApart(byte[] request) throws IOException {
    try (var apart = new Socket(Io.loopback(), target)) {
      apart.getOutputStream().write(request);
      var unused = apart.getInputStream().read();
    }
  }

  /** Returns when that many bytes have passed, after those that came before them. */
  private void pass(AtomicLong passedAt, int bytes) {
    long takes = bytes * 8_000_000_000L / bitsPerSecond;
    if (takes > 0) {
      long now = System.nanoTime();
      sleepUntil(passedAt.updateAndGet(before -> (before - now > 0 ? before : now) + takes));
    }
  }

  private static void sleepUntil(long time) {
    while (time - System.nanoTime() > 0) {
      LockSupport.parkNanos(time - System.nanoTime());
    }
  }

  private static void daemon(Runnable task) {
    var thread = new Thread(task, "relay");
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

  private record Sequence(String first, String then) {}

  private record Chunk(byte[] bytes, long due) {}

  private final class Pair {
    private final BlockingQueue<Chunk> replies = new LinkedBlockingQueue<>();
    private final Socket near;
    private final Socket far = new Socket();
    private final AtomicBoolean asked = new AtomicBoolean();
    private final AtomicReference<@Nullable String> loseOwnReplyTo = new AtomicReference<>();
    private final AtomicInteger countdown = new AtomicInteger(-1);
    private volatile boolean silent;
    private volatile boolean doomed;

    Pair(Socket near) {
      this.near = near;
    }

    void run() {
      pairs.add(this);
      try {
        if (!down) {
          far.connect(new InetSocketAddress(Io.loopback(), target));
          far.setTcpNoDelay(true);
          near.setTcpNoDelay(true);
          daemon(this::collectReplies);
          daemon(this::deliverReplies);
          forwardRequests();
        }
      } catch (IOException ended) {
        // Either side may close at any time.
      } finally {
        close();
      }
    }

    private void forwardRequests() throws IOException {
      var buffer = new byte[65536];
      for (int count; (count = near.getInputStream().read(buffer)) > 0; ) {
        byte[] request = Arrays.copyOf(buffer, count);
        if (takes(holdRequest, request)) {
          held.countDown();
          Wait.on(letHeldGo);
          sendApart(request);
          heldAnswered.countDown();
          return;
        }
        if (takes(repeatRequest, request)) {
          sendApart(request);
        }
        if (takes(countFrom, request)) {
          countdown.set(requestsToPass);
        }
        if (countdown.getAndDecrement() == 0
            || takes(loseReplyTo, request)
            || takes(loseOwnReplyTo, request)) {
          doomed = true;
        }
        watchForSequence(request);
        pass(requestsPassedAt, count);
        asked.set(
            !new String(request, 0, Math.min(request.length, 14), ISO_8859_1)
                .endsWith("\nINFO\r\n"));
        if (!silent) {
          far.getOutputStream().write(request);
        }
      }
    }

    private void watchForSequence(byte[] request) {
      Sequence sequence = loseReplyIn.get();
      if (sequence != null
          && new String(request, ISO_8859_1).contains(sequence.first())
          && loseReplyIn.compareAndSet(sequence, null)) {
        loseOwnReplyTo.set(sequence.then());
      }
    }

    private void collectReplies() {
      var buffer = new byte[65536];
      try {
        for (int count; (count = far.getInputStream().read(buffer)) > 0; ) {
          if (doomed) {
            lostReplies.incrementAndGet();
            break;
          }
          roundTrips.addAndGet(asked.getAndSet(false) ? 1 : 0);
          replies.add(new Chunk(Arrays.copyOf(buffer, count), System.nanoTime() + delayNanos));
        }
      } catch (IOException ended) {
        // The empty chunk below passes the end on.
      }
      replies.add(new Chunk(new byte[0], System.nanoTime()));
    }

    private void deliverReplies() {
      try {
        for (Chunk next = replies.take(); next.bytes().length > 0; next = replies.take()) {
          sleepUntil(next.due());
          pass(repliesPassedAt, next.bytes().length);
          if (!silent) {
            near.getOutputStream().write(next.bytes());
          }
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
