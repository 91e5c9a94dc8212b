package dev.semel.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Tier;
import dev.semel.store.Store;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests that run on every container. */
@Tag("containers")
@ParameterizedClass(name = "{0}")
@MethodSource("dev.semel.it.Container#chosen")
abstract class ContainerTest extends SiteTest {
  /**
   * For a handler that reads nothing. A container without the filter may close the connection on a
   * body that is still to come, and the client then loses the end of a large response.
   */
  static final UnaryOperator<Http> NO_BODY = http -> http.body("text/plain", new byte[0]);

  @Parameter Container container;
  private Site bare;
  private Site guarded;

  /** On Redis, but for Jetty, which has the same suite on PostgreSQL. The quick tier has memory. */
  Site site(String... settings) {
    return site(
        container, Site.settings(settings).store(store()).namespace(UUID.randomUUID().toString()));
  }

  /** Checks that a handler answers alike without the filter, with it, and in a replay. */
  Answer agree(Handler handler, UnaryOperator<Http> request) {
    return agree(handler, Handler.CREATES, request);
  }

  Answer agree(Handler handler, Handler view, UnaryOperator<Http> request) {
    if (bare == null) {
      bare = site(container, null);
      guarded = site();
    }
    for (Site site : List.of(bare, guarded)) {
      site.handler = handler;
      site.view = view;
    }
    Answer expected = request.apply(bare.post()).send();
    Answer first = twice(guarded, request.apply(guarded.post()));
    assertThat(essence(first)).isEqualTo(essence(expected));
    return first;
  }

  Store store() {
    return SharedStores.named(
        !Tier.isAll() ? "memory" : container == Container.JETTY ? "postgres" : "redis");
  }
}
