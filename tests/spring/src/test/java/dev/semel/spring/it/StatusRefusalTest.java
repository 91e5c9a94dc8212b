package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.semel.Attempt;
import dev.semel.rig.Tier;
import dev.semel.spring.RunOnce;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

/** Spring's own way to refuse is a {@code failOn} exception that later calls get too. */
@Tag(Tier.QUICK)
class StatusRefusalTest {
  static class SoldOut extends ResponseStatusException {
    final int left;

    SoldOut(int left) {
      super(HttpStatus.CONFLICT, "Only " + left + " left");
      this.left = left;
    }
  }

  private static final Map<String, ResponseStatusException> REFUSALS =
      Map.of(
          "plain", new ResponseStatusException(HttpStatus.PAYMENT_REQUIRED),
          "reason",
              new ResponseStatusException(
                  HttpStatus.CONFLICT, "No \"red\"\nones", new IOException("why")),
          "own", new SoldOut(2));

  static class Orders {
    @Autowired App.Runs runs;

    @RunOnce(
        name = "order",
        key = "#id",
        unknownOutcome = "resume",
        failOn = ResponseStatusException.class)
    public void order(String id, Attempt attempt) {
      runs.next();
      throw REFUSALS.get(id);
    }
  }

  @Test
  void laterCallGetsTheSameStatusReasonAndFields() {
    try (App app = App.plain(List.of(Orders.class))) {
      for (String id : REFUSALS.keySet()) {
        Orders orders = app.bean(Orders.class);
        var first =
            catchThrowableOfType(ResponseStatusException.class, () -> orders.order(id, null));
        var later =
            catchThrowableOfType(ResponseStatusException.class, () -> orders.order(id, null));

        assertThat(later).isNotSameAs(first).hasSameClassAs(first).hasMessage(first.getMessage());
        assertThat(later.getStatusCode()).isEqualTo(first.getStatusCode());
        assertThat(later.getReason()).isEqualTo(first.getReason());
        assertThat(later instanceof SoldOut own ? own.left : 2).isEqualTo(2);
      }
      assertThat(app.runs()).isEqualTo(REFUSALS.size());
    }
  }
}
