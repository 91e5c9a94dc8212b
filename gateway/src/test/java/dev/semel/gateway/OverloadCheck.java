package dev.semel.gateway;

import static dev.semel.gateway.Shared.newKey;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Child;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.RedisServer;
import dev.semel.rig.Wait;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The jar in a 256MB heap, with more to hold than fits. Run by {@code scripts/stress gateway}. */
class OverloadCheck {
  private static final Duration LONG = Duration.ofMinutes(2);
  private static final String MEGABYTE = Integer.toString(1_000_000);

  @AutoClose static final RedisServer redis = RedisServer.start();
  @AutoClose static final Upstream upstream = new Upstream();

  @AutoClose
  static final Gateway gateway =
      new Gateway(upstream.port, "--store=" + redis.url(), "--store-timeout=30s");

  private final List<Wire> wires = new ArrayList<>();

  @AfterEach
  void everythingIsGivenBack() throws IOException {
    for (Wire wire : wires) {
      wire.close();
    }
    Wait.until(LONG, OverloadCheck::connections, open -> open < 100);
    assertThat(gateway.post(newKey()).send().outcome()).isEqualTo("201");
    assertThat(gateway.process.output()).doesNotContain("OutOfMemory", "LEAK");
    assertThat(Http.get(gateway.managementPort, "/actuator/semel/summary").send().text())
        .contains("\"unsettled\":0");
  }

  @Test
  void paymentsOutwaitAStalledUpstream() throws IOException {
    String gate = newKey();
    hold(2400, 60_000, gate);
    Wait.until(LONG, () -> upstream.runs(gate), runs -> runs == 2400);
    report("2,400 POSTs of 60KB wait for the upstream");
    assertThat(gateway.post(newKey()).send().outcome()).isEqualTo("201");

    upstream.open(gate);

    assertThat(outcomes()).isEqualTo(Map.of("201", 2400));
    assertThat(upstream.runs(gate)).isEqualTo(2400);
  }

  @Test
  void requestsBeyondWhatFitsAreRefusedBeforeTheyAreSent() throws IOException {
    String gate = newKey();
    hold(4500, 1000, gate);
    Wait.until(LONG, () -> upstream.runs(gate) + answered(), arrived -> arrived == 4500);
    int runs = upstream.runs(gate);
    report(runs + " of 4,500 POSTs were let in");

    upstream.open(gate);

    assertThat(outcomes()).isEqualTo(Map.of("201", runs, "503", 4500 - runs));
  }

  @Test
  void clientsThatStopInMidUploadTimeOut() throws IOException {
    String gate = newKey();
    for (int i = 0; i < 3000; i++) {
      String request = post(gate, "x".repeat(200_000), "X-Way: describe");
      open().write(request.substring(0, 60_000));
    }
    assertThat(gateway.post(newKey()).settle().outcome()).isEqualTo("201");
    report("3,000 clients have stopped in mid-upload");

    assertThat(wires).allMatch(Wire::isClosedByPeer);
    assertThat(upstream.runs(gate)).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"first answers", "chunked answers", "replays", "unguarded answers"})
  void clientsThatNeverReadTimeOut(String kind) throws IOException {
    String gate = newKey();
    // The kernel takes a megabyte for a socket on loopback, so each client asks for several.
    int each = 4;
    String way = kind.startsWith("chunked") ? "X-Way: large-chunks" : "X-Way: large";
    String stored = post(gate, "{}", way, "X-Size: " + MEGABYTE);
    assertThat(Wire.exchange(gateway.port, stored).body()).hasSize(1_000_000);
    for (int i = 0; i < 300; i++) {
      Wire wire = open();
      for (int request = 0; request < each; request++) {
        String fresh = post(gate, "{}", way, "X-Size: " + MEGABYTE);
        wire.write(
            kind.equals("replays")
                ? stored
                : kind.startsWith("unguarded") ? fresh.replaceFirst("POST", "PUT") : fresh);
      }
    }
    Wait.until(LONG, this::answered, begun -> begun == 300);
    assertThat(gateway.post(newKey()).settle().outcome()).isEqualTo("201");
    report("300 clients do not read their " + kind + " of 1MB");

    Wait.until(LONG, OverloadCheck::connections, open -> open < 100);
    assertThat(Wire.exchange(gateway.port, stored).outcome()).isEqualTo("200 replay");
  }

  @Test
  void processExitsWhenMemoryRunsOut() {
    try (var greedy = new Gateway(upstream.port, "--store=memory", "--max-request=1GB")) {
      greedy.post(newKey()).body("application/json", new byte[260 << 20]).send();

      assertThat(greedy.process.exitCode()).isEqualTo(3);
      assertThat(greedy.process.output()).contains("out of memory");
    }
  }

  @Test
  void shutdownWaitsLongerThanSpringWould() throws InterruptedException {
    try (var leaving = new Gateway(upstream.port, "--store=memory", "--shutdown-wait=60s")) {
      String key = newKey();
      var answer = leaving.post(key).header("X-Way", "hold").start();
      Wait.until(() -> upstream.runs(key) == 1);

      leaving.process.terminate();
      Thread.sleep(35_000);
      upstream.open(key);

      assertThat(answer.join().outcome()).isEqualTo("201");
    }
  }

  private void hold(int requests, int size, String gate) throws IOException {
    String body = "{\"note\":\"" + "x".repeat(size) + "\"}";
    for (int i = 0; i < requests; i++) {
      open().write(post(gate, body, "X-Way: hold"));
    }
  }

  private static String post(String gate, String body, String... more) {
    List<String> headers = new ArrayList<>(List.of(more));
    headers.addAll(
        List.of(
            "Idempotency-Key: " + newKey(), "X-Gate: " + gate, "Content-Type: application/json"));
    return Wire.request("POST /orders", body, headers.toArray(String[]::new));
  }

  private Wire open() throws IOException {
    var wire = new Wire(gateway.port, 4096);
    wires.add(wire);
    return wire;
  }

  private long answered() {
    return wires.stream().filter(Wire::hasBytes).count();
  }

  private Map<String, Integer> outcomes() throws IOException {
    Map<String, Integer> counts = new TreeMap<>();
    for (Wire wire : wires) {
      counts.merge(wire.answer().outcome(), 1, Integer::sum);
    }
    return counts;
  }

  /** Its open files, which are nearly all sockets and bodies. */
  private static double connections() {
    return metric("process.files.open");
  }

  private static void report(String state) {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    String live =
        Child.run(List.of(jcmd, Long.toString(gateway.process.pid()), "GC.class_histogram"));
    long heap =
        Pattern.compile("Total +\\d+ +(\\d+)")
            .matcher(live)
            .results()
            .mapToLong(total -> Long.parseLong(total.group(1)))
            .sum();
    System.out.printf(
        "gateway: %s: %d MB of heap, %.0f MB of direct memory%n",
        state, heap >> 20, metric("jvm.buffer.memory.used?tag=id:direct") / (1 << 20));
  }

  private static double metric(String name) {
    return Io.get(() -> Http.get(gateway.managementPort, "/actuator/metrics/" + name).send())
        .json()
        .at("/measurements/0/value")
        .asDouble();
  }
}
