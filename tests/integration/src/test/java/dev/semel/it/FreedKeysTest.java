package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Tier;
import dev.semel.servlet.IdempotencyFilter;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Once a handler has begun, only its own word frees its key. */
@Tag(Tier.QUICK)
class FreedKeysTest extends StoreTest {
  private static void expectListed(Site site, int runs) {
    until(() -> site.guard.records().unsettled(null, 100).records().size() == runs);
  }

  /** What Spring MVC leaves behind when an advice answers an exception. */
  private static Handler advised(int status) {
    return (request, response) -> {
      request.setAttribute(
          "org.springframework.web.servlet.DispatcherServlet.EXCEPTION",
          new IllegalStateException("the provider has refused"));
      response.setHeader("Retry-After", "1");
      response.setStatus(status);
    };
  }

  private static final Handler UNAVAILABLE =
      (request, response) -> {
        response.setHeader("Retry-After", "5");
        response.sendError(503);
      };

  @Test
  void unavailableWithRetryAfterIsStoredAndListed() {
    Site site = site();
    site.handler = UNAVAILABLE;

    twice(site, site.post());
    expectListed(site, 1);
  }

  @Test
  void unavailableFreesTheKeyWhereTheUserListsIt() {
    Site site = site("retryable-statuses=503");
    site.handler = UNAVAILABLE;
    Http request = site.post();

    assertThat(outcomes(request, request)).containsOnly("503");
    assertThat(site.runs()).isEqualTo(2);
  }

  @Test
  void returnedServerErrorIsListedAndOutlastsRetention() {
    Site site = site("retention=200ms", "sweep-interval=30ms");
    Http request = site.post().header("X-Status", "502");
    request.send();
    pass(Duration.ofMillis(200));

    until(() -> request.send().outcome().equals("500 outcome-unknown"));
    expectListed(site, 1);
    assertThat(site.runs()).isOne();
  }

  @Test
  void thrownRefusalIsStoredAndListedAndAsksForNoRetry() {
    Site site = site();
    site.handler = advised(429);
    Http request = site.post();
    request.send();
    Answer again = request.send();

    assertThat(List.of(again.outcome(), again.header("Retry-After")))
        .containsExactly("429 replay", "");
    expectListed(site, 1);
    assertThat(site.runs()).isOne();
  }

  @Test
  void thrownRefusalFreesTheKeyIfItsWholeClassIsListed() {
    Site site = site("retryable-statuses=4xx");
    site.handler = advised(429);
    Http request = site.post();

    assertThat(outcomes(request, request)).containsOnly("429");
    assertThat(site.runs()).isEqualTo(2);
  }

  @Test
  void thrownRefusalFreesTheKeyAfterRelease() {
    Site site = site();
    site.handler =
        (request, response) -> {
          IdempotencyFilter.attempt(request).orElseThrow().release();
          advised(423).handle(request, response);
        };
    Http request = site.post();

    assertThat(outcomes(request, request)).containsOnly("423");
    assertThat(site.runs()).isEqualTo(2);
  }

  @Test
  void emptyListFreesNothing() {
    Site site = site("retryable-statuses=");

    twice(site, site.post().header("X-Status", "429"));
  }

  @Test
  void conflictOfRequestWithNoKeyDoesNotRunAgain() {
    Site site = site("hash-window=5m");
    Http request = Http.post(site.port, "/orders").header("X-Status", "409");

    assertThat(outcomes(request, request)).containsExactly("409", "422 duplicate");
    assertThat(site.runs()).isOne();
  }
}
