package dev.semel.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Http;
import dev.semel.rig.Tier;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A client follows a 307 or a 308 with the same key. Each hop runs once. */
@Tag(Tier.QUICK)
class RedirectsTest extends StoreTest {
  private static final Map<String, String> MOVED =
      Map.of("/orders", "/orders/", "/orders/older", "/orders/old", "/orders/old", "/orders/new");

  private Site redirecting(String... settings) {
    Site site = site(settings);
    site.handler =
        (request, response) -> {
          String next = MOVED.get(request.getRequestURI());
          if (next == null) {
            Handler.AS_TOLD.handle(request, response);
          } else {
            response.setStatus(next.equals("/orders/") ? 307 : 308);
            response.setHeader("Location", next);
          }
        };
    return site;
  }

  /** Only a SQL store can be transactional. */
  private List<String> modes() {
    return store.equals("postgres")
        ? List.of("transactional=false", "transactional=true")
        : List.of("transactional=false");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"compare=request", "compare=key", "compare=key key-space=a paths=/orders"})
  void eachHopRunsOnceAndIsReplayed(String settings) {
    for (String mode : modes()) {
      Site site = redirecting((settings + " " + mode).split(" ", -1));
      for (Http first : List.of(site.post(), site.post().header("X-User", "ann"))) {
        Http second = first.at("/orders/");

        assertThat(outcomes(first, first, second, first, second))
            .as(mode)
            .containsExactly("307", "307 replay", "201", "307 replay", "201 replay");
      }
      assertThat(site.runs()).isEqualTo(4);
    }
  }

  @Test
  void hopFromHttpToHttpsRuns() {
    Site site = site();
    site.handler =
        (request, response) -> {
          response.setStatus("https".equals(request.getHeader("X-Forwarded-Proto")) ? 201 : 308);
          response.setHeader("Location", "https://shop.test/orders");
        };
    Http first = site.post().header("X-Forwarded-Proto", "http");
    Http second = first.header("X-Forwarded-Proto", "https");

    assertThat(outcomes(first, second, first, second))
        .containsExactly("308", "201", "308 replay", "201 replay");
  }

  @Test
  void chainIsFollowedToItsEnd() {
    Site site = redirecting();
    Http[] hops =
        Stream.of("/orders/older", "/orders/old", "/orders/new")
            .map(site.post()::at)
            .toArray(Http[]::new);

    assertThat(outcomes(hops)).containsExactly("308", "308", "201");
    assertThat(outcomes(hops)).containsExactly("308 replay", "308 replay", "201 replay");
    assertThat(site.runs()).isEqualTo(3);
  }

  @Test
  void anotherRequestIsNoSecondHop() {
    Site site = redirecting();
    Http first = site.post().header("X-User", "ann");
    Http second = first.at("/orders/");

    assertThat(
            outcomes(
                first,
                first.header("If-Match", "\"1\""),
                second.json("{}"),
                second,
                first.at("/refunds")))
        .containsExactly("307", "422 key-reused", "422 key-reused", "201", "422 key-reused");
    assertThat(site.runs()).isEqualTo(2);
  }

  @Test
  void newTokenRunsNeitherHopAgain() {
    for (String mode : modes()) {
      Site site = redirecting(mode);
      Http first = site.post().header("Authorization", "Bearer 1");
      Http refreshed = first.header("Authorization", "Bearer 2");

      assertThat(outcomes(first, first.at("/orders/"), refreshed, refreshed.at("/orders/")))
          .containsExactly("307", "201", "422 duplicate", "422 duplicate");
      assertThat(site.runs()).isEqualTo(2);
    }
  }
}
