package dev.semel.rig;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Files and ports, without checked exceptions. */
public final class Io {
  /**
   * Ports come from 11,000 up, so that they and a cluster's bus, 10,000 higher, stay below those
   * that the kernel hands to outgoing connections.
   */
  private static final AtomicInteger nextPort = new AtomicInteger(new Random().nextInt(10_000));

  private Io() {}

  public static <T> T get(Callable<T> action) {
    try {
      return action.call();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  public static InetAddress loopback() {
    return get(() -> InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
  }

  public static int freePort() {
    while (true) {
      try (var socket =
          new ServerSocket(11_000 + nextPort.incrementAndGet() % 10_000, 1, loopback())) {
        return socket.getLocalPort();
      } catch (IOException taken) {
        Thread.onSpinWait();
      }
    }
  }

  public static boolean listens(int port) {
    try (var socket = new Socket(loopback(), port)) {
      return socket.isConnected();
    } catch (IOException refused) {
      return false;
    }
  }

  public static Path tempFolder() {
    return get(() -> Files.createTempDirectory("semel-test-"));
  }

  public static void delete(Path folder) {
    try (Stream<Path> files = Files.walk(folder)) {
      files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
