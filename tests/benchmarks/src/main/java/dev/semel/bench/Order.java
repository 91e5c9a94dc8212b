package dev.semel.bench;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The body of every request. */
public final class Order {
  private Order() {}

  public static byte[] json() {
    try (InputStream in = requireNonNull(Order.class.getResourceAsStream("/order.json"))) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
