package dev.semel.webflux;

import static dev.semel.webflux.App.as;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Callers, and the checks in a controller's proxy. */
@ExtendWith(LoopWatch.class)
class SecurityTest {
  private final App app = Shop.shared();
  private final Set<String> rights = app.bean(Accounts.Rights.class).granted;
  private final String user = UUID.randomUUID().toString();

  @Test
  void keyBelongsToItsCaller() {
    Http request = app.post("/api/json");

    assertThat(app.story(as("ann", request), as("bob", request), request, as("ann", request)))
        .isEqualTo("201, 201, 201, 201 replay; ran 3");
  }

  @Test
  void anonymousTokenIsNoCaller() {
    Http request = app.post("/api/json").key("order-1");

    assertThat(app.story(request.header("X-Api-Key", "a"), request.header("X-Api-Key", "b")))
        .isEqualTo("201, 201; ran 2");
  }

  @Test
  void annotationSetsItsRoute() {
    assertThat(app.story(Http.post(app.port(), "/accounts/count?count=1")))
        .isEqualTo("400 key-missing; ran 0");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/accounts/giro/pay",
        "/accounts/transfer",
        "/kotlin/checked/giro",
        "/kotlin/flow/giro"
      })
  void preAuthorizeHoldsForReplay(String path) {
    Http request = as(user, app.post(path)).json("{\"from\":\"giro\"}");
    rights.add(user + ":giro");
    assertThat(app.story(request, request)).isEqualTo("200, 200 replay; ran 1");

    rights.remove(user + ":giro");
    Answer denied = request.send();
    assertThat(denied.outcome()).isEqualTo("403");
    assertThat(denied.text()).doesNotContain("run");

    rights.add(user + ":giro");
    assertThat(app.story(request)).isEqualTo("200 replay; ran 0");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/accounts/giro/pay",
        "/accounts/transfer",
        "/kotlin/checked/giro",
        "/kotlin/flow/giro"
      })
  void denialBeforeTheMethodFreesTheKey(String path) {
    Http request = as(user, app.post(path)).json("{\"from\":\"giro\"}");
    assertThat(app.story(request, request.header("X-Advise", "yes"))).isEqualTo("403, 403; ran 0");

    rights.add(user + ":giro");

    assertThat(app.story(request, request)).isEqualTo("200, 200 replay; ran 1");
  }

  @Test
  void suspendFunctionFreesItsKeyByReturningAndNotByThrowing() {
    Http returns = app.post("/kotlin/busy/returns");
    Http thrown = app.post("/kotlin/busy/throws");

    assertThat(app.story(returns, returns)).isEqualTo("429, 429; ran 2");
    assertThat(app.story(thrown, thrown)).isEqualTo("429, 429 replay; ran 1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "/vault|403, 403 replay; ran 1|403, 403 replay; ran 1",
        "/vault/void|403, 403 replay; ran 1|403, 403 replay; ran 1",
        "/vault/entity|403, 403 replay; ran 1|403, 403 replay; ran 1",
        "/violates/entity|400, 400 replay; ran 1|400, 400 replay; ran 1",
        "/afterwards|403, 403 replay; ran 1|403, 403 replay; ran 1",
        "/refuses|403, 403 replay; ran 1|403, 403 replay; ran 1",
        "/count?count=0|400, 400; ran 0|400, 400; ran 0",
        "/result|400, 400 replay; ran 1|400, 400 replay; ran 1",
        "/violates|400, 400 replay; ran 1|400, 400 replay; ran 1"
      })
  void keyIsKeptOnceTheMethodHasBegun(String path, String escaping, String advised) {
    Http plain = as(user, app.post("/accounts" + path));
    Http withAdvice = plain.newKey().header("X-Advise", "yes");

    assertThat(app.story(plain, plain)).isEqualTo(escaping);
    assertThat(app.story(withAdvice, withAdvice)).isEqualTo(advised);
  }
}
