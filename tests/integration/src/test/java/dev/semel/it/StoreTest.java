package dev.semel.it;

import dev.semel.servlet.IdempotencyFilterBuilder;
import java.util.UUID;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests that run on every store. */
@ParameterizedClass(name = "{0}")
@MethodSource("dev.semel.it.SharedStores#chosen")
abstract class StoreTest extends SiteTest {
  @Parameter String store;

  IdempotencyFilterBuilder settings(String... settings) {
    return Site.settings(settings)
        .store(SharedStores.named(store))
        .namespace(UUID.randomUUID().toString());
  }

  Site site(String... settings) {
    return site(settings(settings));
  }

  Site site(IdempotencyFilterBuilder guard) {
    Site site = site(Container.JETTY, guard);
    site.handler = Handler.AS_TOLD;
    return site;
  }
}
