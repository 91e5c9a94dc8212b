package dev.semel.gateway;

import static dev.semel.gateway.Shared.newKey;
import static dev.semel.gateway.Shared.upstream;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpServer;
import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.Wait;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Principal;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.mock.http.server.reactive.MockServerHttpRequest;
import org.springframework.mock.web.server.MockServerWebExchange;

/** Who the caller is: by default, and on a gateway that verifies tokens behind a load balancer. */
class CallersIT {
  private static final RSAKey KEY = newSigningKey();
  private static final int ISSUER_PORT = Io.freePort();
  private static final String ISSUER = "http://127.0.0.1:" + ISSUER_PORT;

  @AutoClose
  static final Gateway gateway =
      new Gateway(
          upstream.port,
          "--store=" + PostgresServer.shared().newDatabase().url(),
          "--store-timeout=30s",
          "--jwt-issuer=" + ISSUER,
          "--jwt-audience=shop",
          "--exclude-paths=/refresh",
          "--trusted-proxies=10.0.0.0/8,127.0.0.1,::1",
          "--derived-key-header=Idempotency-Key",
          "--keep-alive=0s",
          "--preserve-host");

  private static HttpServer issuer;

  /** Until the issuer is up, no token can be told from a forged one. */
  @BeforeAll
  static void startIssuer() throws IOException {
    assertThat(as(token(claims("ann"), KEY), newKey()).send().status()).isEqualTo(503);

    issuer = HttpServer.create(new InetSocketAddress(Io.loopback(), ISSUER_PORT), 0);
    serve(
        "/.well-known/openid-configuration",
        "{\"issuer\":\"%1$s\",\"jwks_uri\":\"%1$s/keys\"}".formatted(ISSUER));
    serve("/keys", new JWKSet(KEY).toString());
    issuer.start();
  }

  @AfterAll
  static void stopIssuer() {
    issuer.stop(0);
  }

  @Test
  void callerOutlastsItsToken() {
    String key = newKey();

    assertThat(
            outcomes(
                as(token(claims("ann"), KEY), key),
                as(token(claims("ann"), KEY), key),
                as(token(claims("bob"), KEY), key),
                gateway.post(key)))
        .containsExactly("201", "201 replay", "201", "201");
  }

  @Test
  void badTokenGetsNoReplay() {
    String key = newKey();
    assertThat(as(token(claims("ann"), KEY), key).send().status()).isEqualTo(201);

    for (String token :
        List.of(
            token(claims("ann"), newSigningKey()),
            token(claims("ann").expirationTime(Date.from(Instant.now().minusSeconds(600))), KEY),
            token(claims("ann").issuer("http://other.example"), KEY),
            token(claims("ann").audience("other"), KEY),
            token(claims(null), KEY),
            token(claims(" "), KEY),
            new PlainJWT(claims("ann").build()).serialize(),
            "no token")) {
      Answer answer = as(token, key).send();
      assertThat(answer.status()).as(token).isEqualTo(401);
      assertThat(answer.header("WWW-Authenticate")).startsWith("Bearer");
    }
  }

  @Test
  void keysCanComeFromAFileOrASetAndTheNameFromAnyClaim(@TempDir Path folder) throws Exception {
    Path pem =
        Files.writeString(
            folder.resolve("key.pem"),
            "-----BEGIN PUBLIC KEY-----\r\n%s\r\n-----END PUBLIC KEY-----\r\n"
                .formatted(Base64.getMimeEncoder().encodeToString(KEY.toPublicKey().getEncoded())));
    JWTClaimsSet.Builder claims = claims("ann").claim("account", 42);

    for (String keys : List.of("--jwt-key=" + pem, "--jwt-jwks=" + ISSUER + "/keys")) {
      var callers =
          new JwtCallers(
              new Options(
                  List.of(
                      "--upstream=http://service", "--store=memory", "--jwt-claim=account", keys),
                  Map.of()));

      assertThat(nameOrStatus(callers, token(claims, KEY))).as(keys).isEqualTo("42");
      assertThat(nameOrStatus(callers, token(claims, newSigningKey()))).startsWith("401");
    }
  }

  @Test
  void keyThatTheIssuerHasWithdrawnStopsWorking() {
    serve("/changing", new JWKSet(KEY).toString());
    JwtCallers callers = hasty("--jwt-jwks=" + ISSUER + "/changing", Duration.ofSeconds(30));
    String token = token(claims("ann"), KEY);
    assertThat(nameOrStatus(callers, token)).isEqualTo("ann");

    issuer.removeContext("/changing");
    serve("/changing", new JWKSet(newSigningKey()).toString());

    Wait.until(() -> nameOrStatus(callers, token).startsWith("401"));
  }

  @Test
  void issuerThatIsSilentMeans503() throws IOException {
    try (var silent = new ServerSocket(0, 50, Io.loopback())) {
      for (String setting : List.of("--jwt-issuer", "--jwt-jwks")) {
        JwtCallers callers =
            hasty(setting + "=http://127.0.0.1:" + silent.getLocalPort(), Duration.ofMillis(200));

        assertThat(nameOrStatus(callers, token(claims("ann"), KEY))).startsWith("503");
      }
    }
  }

  @Test
  void unguardedRequestIsNotChecked() {
    Http request = as("expired", newKey());

    assertThat(outcomes(request.at("/refresh"), request.method("PUT"))).containsOnly("201");
  }

  @Test
  void trustedProxyIsBelievedAndTheKeyCanBeReplaced() {
    String key = newKey();

    Answer answer =
        Wire.exchange(
            gateway.port,
            Wire.request(
                "POST /orders",
                "",
                "Idempotency-Key: " + key,
                "X-Forwarded-For: 203.0.113.7",
                "X-Forwarded-Proto: https"));

    assertThat(Upstream.headersIn(answer))
        .contains(
            "Host: shop.example",
            "X-Forwarded-For: 203.0.113.7, 127.0.0.1",
            "X-Forwarded-Proto: https")
        .anyMatch(header -> header.matches("Idempotency-Key: [0-9a-f-]{36}"))
        .noneMatch(header -> header.contains(key));
  }

  private static JwtCallers hasty(String keys, Duration timeout) {
    var options =
        new Options(List.of("--upstream=http://service", "--store=memory", keys), Map.of());
    return new JwtCallers(options, Duration.ofMillis(200), timeout);
  }

  private static String nameOrStatus(JwtCallers callers, String token) {
    var exchange =
        MockServerWebExchange.from(
            MockServerHttpRequest.post("/").header("Authorization", "Bearer " + token));
    var name = new AtomicReference<String>();
    callers
        .filter(
            exchange,
            passed -> passed.getPrincipal().map(Principal::getName).doOnNext(name::set).then())
        .block();
    return name.get() != null ? name.get() : String.valueOf(exchange.getResponse().getStatusCode());
  }

  private static Http as(String token, String key) {
    return gateway.post(key).header("Authorization", "Bearer " + token);
  }

  private static List<String> outcomes(Http... requests) {
    return Stream.of(requests).map(request -> request.send().outcome()).toList();
  }

  private static JWTClaimsSet.Builder claims(String subject) {
    return new JWTClaimsSet.Builder()
        .subject(subject)
        .issuer(ISSUER)
        .audience("shop")
        .jwtID(newKey())
        .expirationTime(Date.from(Instant.now().plusSeconds(3600)));
  }

  private static String token(JWTClaimsSet.Builder claims, RSAKey key) {
    var header =
        new JWSHeader.Builder(JWSAlgorithm.RS256).keyID("1").type(new JOSEObjectType("at+jwt"));
    var token = new SignedJWT(header.build(), claims.build());
    return Io.get(
        () -> {
          token.sign(new RSASSASigner(key));
          return token.serialize();
        });
  }

  private static RSAKey newSigningKey() {
    return Io.get(() -> new RSAKeyGenerator(2048).keyID("1").generate());
  }

  private static void serve(String path, String json) {
    issuer.createContext(
        path,
        exchange -> {
          exchange.getResponseHeaders().set("Content-Type", "application/json");
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().write(json.getBytes(UTF_8));
          exchange.close();
        });
  }
}
