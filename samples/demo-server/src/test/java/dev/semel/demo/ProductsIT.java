package dev.semel.demo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Http;
import dev.semel.rig.Wait;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ProductsIT {
  @AutoClose static final Demo demo = new Demo();

  private final Http put =
      demo.post("/products/1").method("PUT").json("{\"name\":\"Tea\",\"price\":12.50,\"stock\":3}");
  private final Http lock = demo.post("/products/1/edit-lock");

  private static String tag() {
    return Http.get(demo.port, "/products/1").send().header("ETag");
  }

  private static List<String> outcomes(Http... requests) {
    return Stream.of(requests).map(request -> request.send().outcome()).toList();
  }

  @Test
  void putNeedsTheCurrentTagAndItsRetryIsReplayed() {
    Http current = put.header("If-Match", tag()).newKey();

    assertThat(
            outcomes(
                put,
                put.header("If-Match", "1"),
                current.json("{}"),
                current,
                current,
                current.newKey()))
        .containsExactly(
            "428 precondition-required",
            "400 precondition-invalid",
            "400 invalid-request",
            "200",
            "200 replay",
            "412 precondition-failed");
  }

  @Test
  void ofRacingPutsOneWins() {
    Http current = put.header("If-Match", tag());

    assertThat(Wait.forAll(16, 16, i -> current.send().status()))
        .containsOnly(200, 412)
        .containsOnlyOnce(200);
  }

  @Test
  void lockIsNeverHashedAndKeepsOthersOut() {
    Http editor = lock.header("Authorization", "shared");
    String token = editor.send().json().get("lockToken").asText();

    assertThat(editor.send().header("Retry-After")).isNotEmpty();
    assertThat(
            outcomes(
                editor,
                put,
                put.header("If-Match", tag()),
                lock.method("DELETE"),
                lock.header("X-Lock-Token", token),
                put.header("X-Lock-Token", token),
                put.header("X-Lock-Token", token)))
        .containsExactly(
            "423 locked",
            "423 locked",
            "423 locked",
            "423 locked",
            "200",
            "200",
            "423 lock-expired");
    assertThat(
            lock.method("DELETE")
                .header("X-Lock-Token", lock.send().json().get("lockToken").asText())
                .send()
                .status())
        .isEqualTo(204);
  }
}
