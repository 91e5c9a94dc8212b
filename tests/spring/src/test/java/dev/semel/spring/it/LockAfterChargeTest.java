package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.concurrency.Locks;
import dev.semel.rig.Http;
import dev.semel.spring.Idempotent;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** What the manual says of a handler that charges first, and then meets a busy lock. */
class LockAfterChargeTest {
  @RestController
  static class Checkout {
    @Autowired App.Runs charges;
    @Autowired Locks locks;

    @Idempotent
    @PostMapping("/freeing")
    String freeing() {
      String charge = charges.next();
      return locks.named("stock").waiting(Duration.ZERO).call(() -> charge);
    }

    @Idempotent(retryableStatuses = {"401", "403", "425", "428", "429"})
    @PostMapping("/keeping")
    String keeping() {
      return freeing();
    }
  }

  @Test
  void chargesAgainUnless423IsTakenOutOfTheRetryableStatuses() {
    try (App app = new App(Checkout.class)) {
      Http freeing = app.post("/freeing");
      app.bean(Locks.class)
          .named("stock")
          .call(
              () -> {
                assertThat(App.outcomes(freeing, freeing)).containsOnly("423 locked");
                assertThat(app.runs()).isEqualTo(2);

                Http keeping = app.post("/keeping");
                assertThat(keeping.send().outcome()).isEqualTo("423 locked");
                assertThat(keeping.send().isReplay()).isTrue();
                return assertThat(app.runs()).isEqualTo(3);
              });
    }
  }
}
