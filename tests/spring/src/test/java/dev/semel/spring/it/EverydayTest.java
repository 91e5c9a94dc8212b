package dev.semel.spring.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Database;
import dev.semel.rig.Http;
import dev.semel.rig.PostgresServer;
import dev.semel.spring.ledger.Ledger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.security.oauth2.jose.jws.MacAlgorithm;
import org.springframework.security.oauth2.jwt.JwsHeader;
import org.springframework.security.oauth2.jwt.JwtClaimsSet;
import org.springframework.security.oauth2.jwt.JwtEncoderParameters;
import org.springframework.security.oauth2.jwt.NimbusJwtEncoder;

/** Runs {@link Bank} with Semel off and on, for each way to sign in. */
@ExtendWith(OutputCaptureExtension.class)
class EverydayTest {
  private static final Database database = PostgresServer.shared().newDatabase(Ledger.SCHEMA);
  private static final String ORIGIN = "https://a.example";

  @AutoClose static final App off = start(false);
  @AutoClose static final App on = start(true);

  private static App start(boolean enabled) {
    return new App(
        Bank.class,
        "features=jpa,security,rest",
        "spring.datasource.url=" + database.url(),
        Ledger.RESOLVER,
        "spring.data.rest.base-path=/rest",
        "spring.servlet.multipart.max-request-size=100KB",
        "semel.enabled=" + enabled,
        "semel.paths=/api/**,/rest/accounts",
        "semel.hash-window=5m");
  }

  private static Http post(String path) {
    return Http.post(0, path).json("{\"cents\":1}");
  }

  private static Http upload(String type, String content) {
    String body =
        "--e\r\nContent-Disposition: form-data; name=\"note\"\r\n\r\n" + content + "\r\n--e--\r\n";
    return post("/api/part").body("multipart/" + type + "; boundary=e", body.getBytes(UTF_8));
  }

  private static Http as(String way, String user, Http request) {
    return switch (way) {
      case "jwt" -> {
        JwtClaimsSet claims =
            JwtClaimsSet.builder().subject(user).id(UUID.randomUUID().toString()).build();
        yield request.header(
            "Authorization",
            "Bearer "
                + new NimbusJwtEncoder(
                        new com.nimbusds.jose.jwk.source.ImmutableSecret<>(Bank.SECRET))
                    .encode(
                        JwtEncoderParameters.from(
                            JwsHeader.with(MacAlgorithm.HS256).build(), claims))
                    .getTokenValue());
      }
      case "login" ->
          request.header(
              "Cookie",
              Http.post(request.port(), "/login")
                  .form("username=" + user + "&password=secret")
                  .send()
                  .header("Set-Cookie")
                  .replaceAll(";.*", ""));
      case "steady" ->
          request.header("Authorization", "Token steady." + user + "." + UUID.randomUUID());
      case "unknown header" ->
          request
              .header("X-Pass", "changing." + user)
              .header("X-Api-Key", "the app's")
              .header("Cookie", "lang=en")
              .header("X-Request-Id", UUID.randomUUID().toString());
      default ->
          request
              .header("Authorization", "Token " + way + "." + user)
              .header("Cookie", "seen=" + UUID.randomUUID());
    };
  }

  private static Answer send(Http request) {
    return as("jwt", "ann", request.to(on.port())).send();
  }

  private static String cors(Answer answer) {
    return Stream.of("Allow-Origin", "Allow-Credentials", "Expose-Headers")
            .map(name -> answer.header("Access-Control-" + name))
            .toList()
        + answer.header("Vary");
  }

  private static String essence(Answer answer) {
    return (answer.status()
            + " "
            + answer.header("Content-Type")
            + " "
            + answer.header("Location")
            + " "
            + cors(answer)
            + " "
            + answer.text())
        .replaceAll("run \\d+|127.0.0.1:\\d+", "");
  }

  /** Requests whose handler begins, by the status of their first answer. */
  private static Map<Http, Integer> begun() {
    Map<Http, Integer> all = new LinkedHashMap<>();
    Stream.of(
            "/api/pay",
            "/api/later",
            "/api/functional",
            "/cross",
            "/rest/accounts/1/transfers",
            "/rest/reports",
            "/api/before?cents=1")
        .forEach(
            path ->
                all.put(
                    post(path)
                        .header(
                            "Origin",
                            path.startsWith("/rest") ? new String[0] : new String[] {ORIGIN}),
                    200));
    all.put(post("/api/form").form("text=%3Cb%3E%C3%A9"), 200);
    all.put(post("/api/form").form("text=%3Cb%3E").method("PATCH"), 200);
    Stream.of("form-data", "mixed", "related").forEach(type -> all.put(upload(type, "text"), 200));
    all.put(post("/api/throws"), 500);
    Stream.of("/api/after", "/api/vault/open", "/api/vault/peek")
        .forEach(path -> all.put(post(path), 403));
    all.put(post("/api/pay").header("Accept", "image/png"), 406);
    return all;
  }

  @TestFactory
  Stream<DynamicTest> firstAnswersAreEqualAndEachKeyRunsOnce() {
    return Stream.of("jwt", "login", "steady", "changing", "plain", "unknown header")
        .flatMap(
            way ->
                begun().entrySet().stream()
                    .map(
                        each -> {
                          String name =
                              way
                                  + " "
                                  + each.getKey().method()
                                  + " "
                                  + each.getKey().path()
                                  + " "
                                  + each.getKey().headers();
                          return DynamicTest.dynamicTest(
                              name,
                              () -> {
                                Answer expected =
                                    as(way, "ann", each.getKey().to(off.port())).send();
                                assertThat(expected.status()).as(name).isEqualTo(each.getValue());
                                expectOneRun(
                                    name, way, each.getKey().newKey().to(on.port()), expected);
                              });
                        }));
  }

  /**
   * A name that is only printed earns no replay under a new token, and no run for the same UUID.
   */
  private static void expectOneRun(String name, String way, Http request, Answer expected) {
    boolean verified = way.equals("jwt") || way.equals("login");
    int before = on.runs();
    Answer first = as(way, "ann", request).send();
    assertThat(essence(first)).as(name).isEqualTo(essence(expected));

    Answer again = as(way, "ann", request).send();
    if (way.equals("steady")) {
      assertThat(again.outcome()).as(name).isIn("422 duplicate", "500 outcome-unknown");
    } else {
      assertThat(again.outcome() + again.text() + cors(again))
          .as(name)
          .isEqualTo(first.status() + " replay" + first.text() + cors(first));
    }
    assertThat(as(way, "bob", request).send().isReplay()).as(name).isFalse();
    assertThat(on.runs() - before).as(name).isEqualTo(verified ? 2 : 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"jwt", "login", "changing", "plain", "unknown header"})
  void requestWithNoKeyRunsOnceForEachCaller(String way) {
    Http request = post("/api/pay").header("If-Match", UUID.randomUUID().toString()).to(on.port());

    assertThat(
            App.outcomes(as(way, "ann", request), as(way, "ann", request), as(way, "bob", request)))
        .containsExactly("200", "422 duplicate", "200");
  }

  @Test
  void requestThatNeverReachesItsHandlerCanBeCorrected() {
    Http pay = post("/api/pay");
    Http before = post("/api/before?cents=1");
    Http form = post("/api/form").form("text=a");
    Map<Http, Http> corrections = new LinkedHashMap<>();
    Stream.of(
            pay.json("{\"cents\":-1}"),
            pay.json("{"),
            pay.form("a=1"),
            pay.header("X-Terms", "no"),
            pay.at("/api/nowhere"),
            pay.method("PATCH"),
            pay.header("Origin", "https://evil.example"))
        .forEach(wrong -> corrections.put(wrong, pay));
    Stream.of(form.form("count=1"), form.form("text=a&count=x"))
        .forEach(wrong -> corrections.put(wrong, form));
    Stream.of("-1", "500")
        .forEach(cents -> corrections.put(before.at("/api/before?cents=" + cents), before));
    Stream.of("form-data", "mixed")
        .forEach(type -> corrections.put(upload(type, "x".repeat(101 << 10)), upload(type, "x")));

    corrections.forEach(
        (wrong, right) -> {
          String key = UUID.randomUUID().toString();
          Answer refused = send(wrong.key(key));

          assertThat(refused.status()).as("%s", wrong).isGreaterThanOrEqualTo(400);
          assertThat(essence(refused))
              .as("%s", wrong)
              .isEqualTo(essence(as("jwt", "ann", wrong.to(off.port())).send()));
          assertThat(List.of(send(right.key(key)).outcome(), send(right.key(key)).outcome()))
              .as("%s", wrong)
              .containsExactly("200", "200 replay");
        });
  }

  @Test
  void repositoryOfDataRestIsGuardedByItsPath() {
    Http create = post("/rest/accounts").newKey().json("{\"id\":9,\"iban\":\"DE09\"}");
    Answer first = send(create);
    Answer again = send(create);

    assertThat(again.outcome() + essence(again)).isEqualTo("201 replay" + essence(first));
    assertThat(database.count("account")).isEqualTo(1);
  }

  @Test
  void refusalsAndReplaysHaveTheCorsHeadersOfTheirOwnOrigin() {
    for (String path : List.of("/cross", "/api/pay", "/api/functional")) {
      Http request = post(path).newKey();
      send(request.header("Origin", ORIGIN));
      for (String[] origin :
          List.of(
              new String[] {ORIGIN},
              new String[] {"https://b.example"},
              new String[] {"https://evil.example"},
              new String[0])) {
        Answer expected = as("jwt", "ann", request.header("Origin", origin).to(off.port())).send();
        for (Http duplicate : List.of(request, request.json("{}"), request.key("a b"))) {
          Answer answer = send(duplicate.header("Origin", origin));

          assertThat(cors(answer))
              .as("%s from %s", answer, List.of(origin))
              .isEqualTo(cors(expected));
          assertThat(answer.status() == 403).isEqualTo(expected.status() == 403);
        }
      }
    }
  }

  @Test
  void printedNameIsWarnedOfOnce(CapturedOutput output) {
    try (App fresh = start(true)) {
      Stream.of("jwt", "login")
          .forEach(way -> as(way, "ann", post("/api/pay").to(fresh.port())).send());
      assertThat(output.getAll()).doesNotContain("CallerResolver");

      Stream.of("plain", "changing")
          .forEach(way -> as(way, "ann", post("/api/pay").to(fresh.port())).send());
      assertThat(output.getAll()).containsOnlyOnce("CallerResolver");
    }
  }
}
