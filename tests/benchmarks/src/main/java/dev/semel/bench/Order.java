package dev.semel.bench;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;

/** The JSON orders that requests carry. */
public final class Order {
  private static final List<String> WORDS =
      List.of("oak", "steel", "linen", "lamp", "chair", "blue", "kettle", "shelf", "wool", "grün");

  private Order() {}

  /** Of 1KB. */
  public static byte[] json() {
    try (InputStream in = requireNonNull(Order.class.getResourceAsStream("/order.json"))) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Of 75 bytes. */
  static String small(String customer) {
    return "{\"customerId\":\"%s\",\"currency\":\"USD\",\"amount\":1890,\"capture\":true}"
        .formatted(customer);
  }

  /** Of 49KB, in items that all differ. */
  static String large(String customer) {
    var random = new Random(1);
    var items = new StringJoiner(",", "{\"customerId\":\"" + customer + "\",\"items\":[", "]}");
    while (items.length() < 49_000) {
      items.add(
          "{\"sku\":\"SKU-%d\",\"name\":\"%s\",\"quantity\":%d,\"unitPrice\":%d.%02d,\"giftWrap\":%b}"
              .formatted(
                  random.nextInt(1_000_000),
                  words(random),
                  1 + random.nextInt(20),
                  random.nextInt(500),
                  random.nextInt(100),
                  random.nextBoolean()));
    }
    return items.toString();
  }

  static String words(Random random) {
    return random.ints(3, 0, WORDS.size()).mapToObj(WORDS::get).collect(joining(" "));
  }
}
