package dev.semel.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Http;
import dev.semel.rig.Tier;
import dev.semel.servlet.Caller;
import dev.semel.servlet.IdempotencyFilter;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag(Tier.QUICK)
class KeysTest extends StoreTest {
  @Test
  void callersDoNotShareKeys() {
    Site site = site("tenant-headers=X-Tenant");
    Http anybody = site.post().key("order-1");
    Http ana = anybody.header("X-User", "ana");
    Http[] callers = {
      anybody,
      ana,
      ana.header("X-Tenant", "t"),
      anybody.header("X-User", "bo"),
      anybody.header("Authorization", "ana"),
      anybody.header("X-Api-Key", "ana")
    };

    assertThat(outcomes(callers)).containsOnly("201");
    assertThat(outcomes(callers)).containsOnly("201 replay");
    assertThat(ana.header("Authorization", "a refreshed token").send().outcome())
        .isEqualTo("201 replay");
  }

  @Test
  void globalScopeAndResolverReplaceTheRule() {
    Site site =
        site(
            settings("routes.r.paths=/refunds", "routes.r.scope=global")
                .callerResolver(request -> Caller.named(request.getHeader("X-Shop"))));
    Http shop = site.post().header("X-Shop", "a");
    Http refund = site.post().at("/refunds");

    assertThat(outcomes(shop, shop.header("X-Printed", "bo"), shop.header("X-Shop", "b")))
        .containsExactly("201", "201 replay", "201");
    assertThat(outcomes(refund, refund.header("X-Printed", "bo")))
        .containsExactly("201", "201 replay");
  }

  @Test
  void changedSessionOfAnonymousCallerGets422() {
    Site site = site();
    Http request = site.post().header("Cookie", "JSESSIONID=one");

    assertThat(
            outcomes(
                request,
                request,
                request.header("Cookie", "JSESSIONID=two"),
                request.header("Cookie")))
        .containsExactly("201", "201 replay", "422 key-reused", "422 key-reused");
  }

  @Test
  void hashedRepeatIsReplayedOnlyToKnownCallerAndIfThatIsAskedFor() {
    Site site = site("duplicate=replay");
    Http stranger = Http.post(site.port, "/orders");
    Http ana = stranger.header("X-User", "ana");
    Http session = stranger.header("Cookie", "JSESSIONID=one");

    assertThat(outcomes(ana, session, stranger, stranger.at("/refunds"), stranger.json("{}")))
        .containsOnly("201");
    assertThat(outcomes(ana, session, stranger))
        .containsExactly("201 replay", "201 replay", "422 duplicate");
  }

  @Test
  void derivedKeyIsStableButNewForEachHashWindow() {
    Site site = site("hash-window=100ms", "retention=100ms");
    site.handler =
        (request, response) ->
            response
                .getWriter()
                .print(IdempotencyFilter.attempt(request).orElseThrow().derivedKey());
    Http keyed = site.post();
    Http hashed = Http.post(site.port, "/orders").header("X-User", "ana");
    String ofKeyed = keyed.send().text();
    String ofHashed = hashed.send().text();

    assertThat(UUID.fromString(ofKeyed).version()).isEqualTo(4);
    pass(Duration.ofMillis(100));
    assertThat(keyed.send().text()).isEqualTo(ofKeyed);
    assertThat(UUID.fromString(hashed.send().text())).isNotEqualTo(UUID.fromString(ofHashed));
    assertThat(site.runs()).isEqualTo(4);
    assertThat(keyed.header("X-User", "bo").send().text()).isNotEqualTo(ofKeyed);
  }

  @Test
  void fieldsMakeTheKeyInJsonFormsAndUploads() {
    Site site = site("key-fields=/cpf", "scope=global", "compare=key");
    Http user = site.post();

    assertThat(
            outcomes(
                user.json("{\"cpf\":123}"),
                user.json("{\"cpf\":\" 123\",\"a\":1}"),
                user.form("cpf=123"),
                Multipart.of(user, "cpf", "123", new byte[1])))
        .containsExactly("201", "201 replay", "201 replay", "201 replay");
    assertThat(outcomes(user.at("/refunds").form("cpf=123"), user.form("cpf=124")))
        .containsOnly("201");
    assertThat(
            outcomes(
                user.form("cpf=1&cpf=2"),
                user.json("{\"cpf\":1,\"cpf\":2}"),
                user.json("{\"cpf\":{}}"),
                user.form("cpf=" + "1".repeat(256))))
        .containsOnly("400 key-invalid");
  }

  @Test
  void absentNullOrBlankFieldIsNoSharedKey() {
    Site site = site("key-fields=a,b", "scope=global", "missing-key=pass");
    site.handler =
        (request, response) -> request.getInputStream().transferTo(response.getOutputStream());

    for (String body :
        List.of("{\"a\":1}", "{\"a\":1,\"b\":null}", "{\"a\":1,\"b\":\" \"}", "{\"a\":1,\"b\":2")) {
      Http request = site.post().json(body);
      assertThat(List.of(request.send().text(), request.send().text())).containsOnly(body);
    }
    assertThat(site.runs()).isEqualTo(8);
  }

  @Test
  void anyClientErrorFreesFieldKey() {
    Site site = site("key-fields=amount", "scope=caller");
    Http request = Http.post(site.port, "/orders");

    assertThat(outcomes(request.header("X-Status", "404"), request)).containsExactly("404", "201");
  }

  @Test
  void ignoredFieldsAndQueryOrderDoNotCount() {
    Site site = site("ignore-fields=/meta/at,_csrf");
    Http request = site.post();

    assertThat(
            outcomes(
                request.at("/orders?a=1&b=%32").json("{\"meta\":{\"at\":1}}"),
                request.at("/orders?b=2&_csrf=x&a=1").json("{\"meta\":{\"at\":2},\"_csrf\":1}")))
        .containsExactly("201", "201 replay");
  }
}
