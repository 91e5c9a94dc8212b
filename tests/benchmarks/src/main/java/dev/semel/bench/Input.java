package dev.semel.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.semel.rig.Http;
import java.net.URLEncoder;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** What a request sends, and what it gets back. */
enum Input {
  /** A JSON order of 1KB, which the response repeats. */
  ORDER("orders"),
  SMALL("orders"),
  LARGE("orders"),
  /** The order, with a response that does not repeat it. */
  RECEIPT("receipts"),
  LARGE_RECEIPT("receipts"),
  FORM("forms"),
  LARGE_FORM("forms"),
  UPLOAD("uploads"),
  LARGE_UPLOAD("uploads"),
  /** With no key, so that the request is hashed. */
  HASHED("orders"),
  LARGE_HASHED("orders"),
  /** From a caller who is not verified. */
  TOKEN("orders"),
  LARGE_TOKEN("orders");

  /** The header by which the applications know a verified caller. */
  static final String USER_HEADER = "X-User";

  /** Stands where each request has a number of its own, in as many digits. */
  static final String NUMBER = "@".repeat(12);

  private static final String CUSTOMER = "cus_8Hq2LmZ4";

  final String endpoint;

  Input(String endpoint) {
    this.endpoint = endpoint;
  }

  /**
   * The key is a UUID that begins with these 24 characters. A hashed request has them in its body.
   */
  Map<String, String> headers(String prefix) {
    String key = prefix + NUMBER;
    return switch (this) {
      case HASHED, LARGE_HASHED -> Map.of(USER_HEADER, "ada");
      case TOKEN, LARGE_TOKEN ->
          Map.of("Authorization", "Bearer 2YotnFZFEjr1zCsicMWpAA", "Idempotency-Key", key);
      default -> Map.of(USER_HEADER, "ada", "Idempotency-Key", key);
    };
  }

  String type() {
    return switch (this) {
      case FORM, LARGE_FORM -> Http.FORM;
      case UPLOAD, LARGE_UPLOAD -> "multipart/form-data; boundary=cut";
      default -> "application/json";
    };
  }

  byte[] body(String prefix) {
    return switch (this) {
      case ORDER, RECEIPT, TOKEN -> Order.json();
      case SMALL -> Order.small(CUSTOMER).getBytes(UTF_8);
      case LARGE, LARGE_RECEIPT, LARGE_TOKEN -> Order.large(CUSTOMER).getBytes(UTF_8);
      case HASHED -> Order.small(prefix + NUMBER).getBytes(UTF_8);
      case LARGE_HASHED -> Order.large(prefix + NUMBER).getBytes(UTF_8);
      case FORM -> form(8);
      case LARGE_FORM -> form(1500);
      case UPLOAD -> upload(4 << 10);
      case LARGE_UPLOAD -> upload(900 << 10);
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static byte[] form(int fields) {
    var random = new Random(2);
    return IntStream.range(0, fields)
        .mapToObj(i -> "item" + i + "=" + URLEncoder.encode(Order.words(random), UTF_8))
        .collect(joining("&", "customerId=" + CUSTOMER + "&", ""))
        .getBytes(UTF_8);
  }

  private static byte[] upload(int size) {
    var file = new byte[size];
    new Random(3).nextBytes(file);
    return ("--cut\r\nContent-Disposition: form-data; name=\"customerId\"\r\n\r\n"
            + CUSTOMER
            + "\r\n"
            + "--cut\r\n"
            + "Content-Disposition: form-data; name=\"scan\"; filename=\"scan.jpg\"\r\n\r\n"
            + new String(file, ISO_8859_1)
            + "\r\n--cut--\r\n")
        .getBytes(ISO_8859_1);
  }
}
