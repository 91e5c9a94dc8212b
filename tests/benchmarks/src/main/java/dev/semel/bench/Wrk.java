package dev.semel.bench;

import static dev.semel.rig.Wait.until;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.semel.rig.Child;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.Wait;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongToDoubleFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Loads a server with {@code wrk}. */
final class Wrk implements AutoCloseable {
  private static final int REPLAYED_KEYS = 128;

  private final Path folder = Io.tempFolder();

  Wrk() throws IOException {

    try (InputStream script = requireNonNull(Wrk.class.getResourceAsStream("/load.lua"))) {
      Files.copy(script, folder.resolve("load.lua"));
    }
  }

  /**
   * Throws on any refusal, and unless the handler ran exactly when it should.
   *
   * @param handlerPort where {@code /runs} counts the handler's runs
   * @param applications the ids of the processes whose processor time counts
   * @param stores the same for the stores
   * @param recordBytes the size of a record, after that many first runs
   */
  Sample measure(
      Cell cell,
      int seconds,
      int port,
      int handlerPort,
      List<Long> applications,
      Supplier<Stream<Long>> stores,
      LongToDoubleFunction recordBytes) {
    String prefix = UUID.randomUUID().toString().substring(0, 24);
    boolean replays = cell.kind() == Cell.Kind.REPLAY;
    if (replays) {
      byte[] body = cell.input().body(prefix);
      Wait.forAll(REPLAYED_KEYS, 8, i -> numbered(cell, port, prefix, body, i).send());
    }
    Path request = Io.get(() -> Files.write(folder.resolve("request"), raw(cell, port, prefix)));
    long runs = runs(handlerPort);
    long cpu = cpuMicros(applications.stream());
    long storeCpu = cpuMicros(stores.get());
    String output =
        Child.run(
            List.of(
                "wrk",
                "-t1",
                "-c" + cell.connections(),
                "-d" + seconds,
                "--timeout",
                "10s",
                "-s",
                folder.resolve("load.lua").toString(),
                "http://127.0.0.1:" + port + cell.path(),
                "--",
                request.toString(),
                Integer.toString(replays ? REPLAYED_KEYS : 0)));
    cpu = cpuMicros(applications.stream()) - cpu;
    storeCpu = cpuMicros(stores.get()) - storeCpu;
    double[] result =
        Stream.of(output.substring(output.indexOf("result ") + 7).strip().split(" ", -1))
            .mapToDouble(Double::parseDouble)
            .toArray();
    runs = settledRuns(handlerPort) - runs;
    if (result[4] > 0 || (replays ? runs != 0 : runs < result[0])) {
      throw new IllegalStateException(
          cell + " had refusals or wrong runs (" + runs + "):\n" + output);
    }
    return new Sample(
        result[0] / result[1] * 1e6,
        (cpu + storeCpu) / result[0],
        storeCpu / result[0],
        result[2] / 1000,
        result[3] / 1000,
        cell.kind() == Cell.Kind.FIRST ? recordBytes.applyAsDouble(runs) : 0);
  }

  @Override
  public void close() {
    Io.delete(folder);
  }

  private static Http numbered(Cell cell, int port, String prefix, byte[] body, int number) {
    Http request = Http.post(port, cell.path()).body(cell.input().type(), body);
    for (Map.Entry<String, String> header : cell.input().headers(prefix).entrySet()) {
      request =
          request.header(
              header.getKey(), header.getValue().replace(Input.NUMBER, "%012d".formatted(number)));
    }
    return request;
  }

  private static byte[] raw(Cell cell, int port, String prefix) {
    boolean reads = cell.kind() == Cell.Kind.GET;
    byte[] body = reads ? new byte[0] : cell.input().body(prefix);
    var text = new StringBuilder((reads ? "GET " : "POST ") + cell.path() + " HTTP/1.1\r\n");
    Map<String, String> headers = new TreeMap<>(cell.input().headers(prefix));
    headers.put("Host", "127.0.0.1:" + port);
    headers.put("Content-Type", cell.input().type());
    headers.put("Content-Length", Integer.toString(body.length));
    headers.forEach((name, value) -> text.append(name + ": " + value + "\r\n"));
    return (text + "\r\n" + new String(body, ISO_8859_1)).getBytes(ISO_8859_1);
  }

  private static long runs(int port) {
    return Long.parseLong(Http.get(port, "/runs").send().text());
  }

  /** Requests that wrk left unanswered are still running. */
  private static long settledRuns(int port) {
    var last = new AtomicLong(-1);
    return until(() -> runs(port), now -> last.getAndSet(now) == now);
  }

  private static long cpuMicros(Stream<Long> processes) {
    return processes.mapToLong(pid -> cpuMicros(pid)).sum();
  }

  /** With the time of children that have ended, which PostgreSQL's sessions do. A tick is 10 ms. */
  private static long cpuMicros(long pid) {
    try {
      String stat = Files.readString(Path.of("/proc", Long.toString(pid), "stat"));
      return Stream.of(stat.substring(stat.lastIndexOf(") ") + 2).split(" ", -1))
              .skip(11)
              .limit(4)
              .mapToLong(Long::parseLong)
              .sum()
          * 10_000;
    } catch (IOException ended) {
      return 0;
    }
  }
}
