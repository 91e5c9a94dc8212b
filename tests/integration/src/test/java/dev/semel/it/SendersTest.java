package dev.semel.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.Logs;
import dev.semel.rig.Tier;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A request runs if it is surely new, is replayed if it is surely a retry, and is else refused. */
@Tag(Tier.QUICK)
class SendersTest extends StoreTest {
  /**
   * Two requests with one key and body. Each row has a setting, the headers of the first and of the
   * second, and what the second gets under a UUID, under a key like order-1, and with no key.
   * X-User and X-Printed sign a principal in, and jwt(issuer,subject,serial) is a bearer token.
   */
  private static final String TABLE =
      """
      # The same sender
      | | | replay replay duplicate
      | X-User: ann | X-User: ann | replay replay duplicate
      duplicate=replay | X-User: ann | X-User: ann | replay replay replay
      duplicate=replay | | | replay replay duplicate
      | X-User: ann & Authorization: Bearer 1 | X-User: ann & Authorization: Bearer 2 | replay replay duplicate
      | X-User: ann & Cookie: sid=1 | X-User: ann & Cookie: sid=2 | replay replay duplicate
      scope-headers=X-Id | X-Id: ann & Authorization: Bearer 1 | X-Id: ann & Authorization: Bearer 2 | replay replay duplicate
      scope=global | Authorization: Bearer 1 & Cookie: sid=1 | Cookie: sid=2 | replay replay duplicate
      | Authorization: Bearer 1 & Cookie: a=1 | Authorization: Bearer 1 & Cookie: a=2 | replay replay duplicate
      | Cookie: sid=1; AWSALB=1; _ga_X=1 | Cookie: _ga_X=2; sid=1; AWSALB=2 | replay replay duplicate
      | Cookie: sid=1; _ga=1 | Cookie: sid=1; _ga=2; _fbp=2 | replay replay runs
      | Cookie: _ga=1; mp_a_mixpanel=1; OptanonConsent=1 | Cookie: _ga=1; mp_a_mixpanel=2; OptanonConsent=2 | replay replay duplicate
      | X-Request-Id: 1 & X-B3-TraceId: 1 | X-Request-Id: 2 & X-B3-TraceId: 2 | replay replay duplicate
      | X-User: ann & X-Forwarded-Host: 10.0.0.1 | X-User: ann & X-Forwarded-Host: node-2:8080 | replay replay duplicate
      | X-Printed: a.User@1 & Authorization: Bearer 1 | X-Printed: a.User@2 & Authorization: Bearer 1 | replay replay duplicate
      # A token that may have been refreshed
      | Authorization: Bearer 1 | Authorization: Bearer 2 | duplicate runs runs
      | Authorization: jwt(a,ann,1) | Authorization: jwt(a,ann,2) | duplicate duplicate duplicate
      scope-headers=Authorization | Authorization: Bearer 1 | Authorization: Bearer 2 | duplicate runs runs
      # Two people
      | X-User: ann | X-User: bob | runs runs runs
      scope-headers=X-Id | X-Id: ann | X-Id: bob | runs runs runs
      | Authorization: jwt(a,ann,1) | Authorization: jwt(a,bob,1) | duplicate runs runs
      | Authorization: jwt(a,ann,1) | Authorization: jwt(b,ann,1) | duplicate runs runs
      | X-User: ann & Authorization: jwt(a,ann,1) | X-User: ann & Authorization: jwt(b,ann,1) | duplicate duplicate runs
      | Authorization: Bearer 1 | | duplicate runs runs
      | Cookie: sid=ann | Cookie: sid=bob | duplicate duplicate runs
      | Cookie: sid=sticky-ann== | Cookie: sid=sticky-bob== | duplicate duplicate runs
      | Cookie: sid=ann | | duplicate duplicate runs
      | X-Auth-Token: ann | X-Auth-Token: bob | duplicate duplicate runs
      | X-Auth-Token: ann | | duplicate duplicate runs
      | X-Api-Key: app & Cookie: guest=1 | X-Api-Key: app & Cookie: guest=2 | duplicate duplicate runs
      scope-headers=X-Id | Authorization: Bearer 1 | Authorization: Bearer 2 | duplicate duplicate runs
      | X-Printed: a.User@1 & Authorization: Bearer 1 | X-Printed: a.User@1 & Authorization: Bearer 2 | duplicate duplicate runs
      # Two tenants, or two people for whom one service acts
      | X-User: ann & X-Tenant-Id: a | X-User: ann & X-Tenant-Id: b | duplicate duplicate runs
      | X-User: ann & X-Forwarded-Host: a.shop.test | X-User: ann & X-Forwarded-Host: b.shop.test | duplicate duplicate runs
      tenant-headers=X-Tenant-Id | X-User: ann & X-Tenant-Id: a | X-User: ann & X-Tenant-Id: b | runs runs runs
      tenant-headers= | X-User: ann & X-Forwarded-Host: a.shop.test | X-User: ann & X-Forwarded-Host: b.shop.test | replay replay duplicate
      | X-User: service | X-User: service & X-On-Behalf-Of: ann | duplicate duplicate runs
      | X-User: service & X-On-Behalf-Of: ann | X-User: service | duplicate duplicate runs
      | X-User: ann & X-Store-Id: a | X-User: ann & X-Store-Id: b | duplicate duplicate runs
      | X-User: ann & X-Scope-OrgID: a | X-User: ann & X-Scope-OrgID: b | duplicate duplicate runs
      | X-User: ann & Cookie: tenant=a | X-User: ann & Cookie: tenant=b | duplicate duplicate runs
      | X-User: service & X-Act-As: ann | X-User: service & X-Act-As: bob | duplicate duplicate runs
      tenant-headers= | X-User: service & X-Store-User-Id: 1 | X-User: service & X-Store-User-Id: 2 | duplicate duplicate runs
      | X-User: ann & X-Userinfo: 1 | X-User: ann & X-Userinfo: 2 | replay replay duplicate
      | X-Userinfo: ann | X-Userinfo: bob | duplicate duplicate runs
      | X-Consumer-ID: ann | X-Consumer-ID: bob | duplicate duplicate runs
      # Two actions
      | X-User: ann & X-Action: approve | X-User: ann & X-Action: reject | duplicate duplicate runs
      | X-User: ann & X-Dry-Run: true | X-User: ann | duplicate duplicate runs
      | X-User: ann & X-API-Version: 1 | X-User: ann & X-API-Version: 2 | duplicate duplicate runs
      | X-User: ann & ce-id: 1 | X-User: ann & ce-id: 2 | duplicate duplicate runs
      | X-User: ann & Slug: a.txt | X-User: ann & Slug: b.txt | duplicate duplicate runs
      | X-User: ann & Content-Type: application/json;version=1 | X-User: ann & Content-Type: application/json;version=2 | duplicate duplicate runs
      | X-User: ann & SOAPAction: lock | X-User: ann & SOAPAction: open | duplicate duplicate runs
      | X-User: ann | X-User: ann & X-HTTP-Method-Override: DELETE | duplicate duplicate runs
      | Content-Range: bytes 0-9/20 | Content-Range: bytes 10-19/20 | duplicate duplicate runs
      | Upload-Metadata: filename YQ== | Upload-Metadata: filename Yg== | duplicate duplicate runs
      """;

  private static final Map<String, String> OUTCOMES =
      Map.of("runs", "201", "replay", "201 replay", "duplicate", "422 duplicate");
  private static final Pattern JWT = Pattern.compile("jwt\\((\\w+),(\\w+),(\\d+)\\)");

  private static Http with(String headers, Http request) {
    Http whole = request;
    String spelled =
        JWT.matcher(headers)
            .replaceAll(
                jwt -> Tokens.jwt(jwt.group(1), jwt.group(2), Integer.parseInt(jwt.group(3))));
    for (String header : spelled.split("&", -1)) {
      String[] parts = header.strip().split(": ", 2);
      whole = parts.length < 2 ? whole : whole.header(parts[0], parts[1]);
    }
    return whole;
  }

  @Test
  void secondRequestGetsWhatTheTableSays() {
    Map<String, Site> sites = new HashMap<>();
    var softly = new SoftAssertions();
    int number = 0;
    for (String row : TABLE.lines().filter(line -> !line.startsWith("#")).toList()) {
      String[] cells = row.split("\\|", -1);
      Site site =
          sites.computeIfAbsent(
              cells[0].strip(),
              setting -> site("hash-window=5m", setting.isEmpty() ? "scope=caller" : setting));
      Http bare = Http.post(site.port, "/orders").json("{\"row\":" + ++number + "}");
      List<Http> keys = List.of(bare.newKey(), bare.key("order-" + number), bare);
      for (int key = 0; key < keys.size(); key++) {
        String expected = cells[3].strip().split(" ", -1)[key];
        int before = site.runs();
        Answer first = with(cells[1], keys.get(key)).send();
        Answer second = with(cells[2], keys.get(key)).send();
        Answer retry = with(cells[1], keys.get(key)).send();

        softly
            .assertThat(
                List.<Object>of(
                    first.outcome(),
                    second.outcome(),
                    second.text().equals(first.text()),
                    site.runs() - before,
                    keys.get(key).equals(bare) || retry.text().equals(first.text())))
            .as("column %d of %s", key + 1, row)
            .containsExactly(
                "201",
                OUTCOMES.get(expected),
                expected.equals("replay"),
                expected.equals("runs") ? 2 : 1,
                true);
      }
    }
    softly.assertAll();
  }

  @Test
  void refusalIsLoggedOnceWithItsCureAndNoValue() {
    Logs logs = closing(new Logs());
    Http request = site().post().header("X-User", "ann");
    request.header("X-Tenant-Id", "acme").send();
    Http other = request.header("X-Tenant-Id", "initech");

    assertThat(outcomes(other, other)).containsOnly("422 duplicate");
    assertThat(logs.text())
        .containsOnlyOnce("was refused as a duplicate")
        .contains("tenant-headers")
        .doesNotContain("acme", "initech");
  }

  @Test
  void requestWithNoKeyNeverGetsAnAnswerThatMayBeStale() {
    Site site = site("hash-window=5m");
    Http door = Http.post(site.port, "/orders").header("X-User", "ann");

    assertThat(outcomes(door.json("\"locked\""), door.json("\"open\""), door.json("\"locked\"")))
        .containsExactly("201", "201", "422 duplicate");
  }

  @Test
  void doubleClickIsReplayedAndLaterClickIsNot() {
    Site site = site("hash-window=5m");
    site.handler = Handler.CREATES.after(gate);
    Http click =
        Http.post(site.port, "/orders")
            .header("X-User", "ann")
            .header("Sec-Fetch-Mode", "navigate");
    CompletableFuture<Answer> first = site.begin(click);
    CompletableFuture<Answer> second = click.start();
    gate.countDown();

    expectReplay(first.join(), second.join());
    pass(Duration.ofSeconds(2));
    assertThat(click.send().status()).isEqualTo(422);
    assertThat(site.runs()).isOne();
  }

  @Test
  void idThatCameToOnePathIsNotReplayedOnAnother() {
    Site site = site("header=X-Delivery", "scope=global", "compare=key");
    Http event = Http.post(site.port, "/orders/shop").header("X-Delivery", "1001");

    assertThat(outcomes(event, event.at("/orders/bank"), event))
        .containsExactly("201", "422 duplicate", "201 replay");
  }

  @Test
  void keyInCompressedBodyIsNeverMissed() {
    // Jetty would inflate the body in front of the filter.
    Site site = site(Container.TOMCAT, settings("key-fields=/id", "scope=global"));
    String event = "{\"id\":\"" + UUID.randomUUID() + "\"}";
    byte[] zipped =
        Io.get(
            () -> {
              var bytes = new ByteArrayOutputStream();
              try (var out = new GZIPOutputStream(bytes)) {
                out.write(event.getBytes(UTF_8));
              }
              return bytes.toByteArray();
            });
    Http plain = Http.post(site.port, "/orders").json(event);

    assertThat(
            outcomes(
                plain.body("application/json", zipped).header("Content-Encoding", "gzip"), plain))
        .containsExactly("415 key-invalid", "201");
  }
}
