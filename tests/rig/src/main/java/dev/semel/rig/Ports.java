package dev.semel.rig;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Hands out ports, each to one JVM. Tests leave a port closed for a while, as during a restart, and
 * go on calling it. Those calls must not reach the server of a test that runs beside them.
 */
final class Ports {
  private static final int PORTS = 10_000;

  /**
   * Ports come from 11,000 up, so that they and a cluster's bus, 10,000 higher, stay below those
   * that the kernel hands to outgoing connections.
   */
  private static final AtomicInteger nextPort = new AtomicInteger(new Random().nextInt(PORTS));

  /** A JVM holds a port by a lock on the byte at that position of this file. */
  private static final FileChannel RESERVATIONS =
      Io.get(
          () ->
              FileChannel.open(
                  Path.of(
                      System.getProperty("java.io.tmpdir"),
                      "semel-ports-" + System.getProperty("user.name")),
                  StandardOpenOption.CREATE,
                  StandardOpenOption.WRITE));

  private Ports() {}

  static int next() {
    for (int tries = 0; tries < PORTS; tries++) {
      int port = 11_000 + nextPort.incrementAndGet() % PORTS;
      if (reserve(port) && canListen(port)) {
        return port;
      }
    }
    throw new IllegalStateException("No port is free");
  }

  private static boolean reserve(int port) {
    try {
      return RESERVATIONS.tryLock(port, 1, false) != null;
    } catch (OverlappingFileLockException heldByThisJvm) {
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean canListen(int port) {
    try (var socket = new ServerSocket(port, 1, Io.loopback())) {
      return socket.isBound();
    } catch (IOException taken) {
      return false;
    }
  }
}
