package dev.semel.rig;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** Files and ports, without checked exceptions. */
public final class Io {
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

  /** A port that is free, and that no other test JVM gets while this one lives. */
  public static int freePort() {
    return Ports.next();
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
