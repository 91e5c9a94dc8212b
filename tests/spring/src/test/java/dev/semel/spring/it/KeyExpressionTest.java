package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.rig.Tier;
import dev.semel.spring.Locked;
import dev.semel.spring.RunOnce;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

/** A key must be the same for equal arguments. */
@Tag(Tier.QUICK)
class KeyExpressionTest {
  @AutoClose
  static final App app =
      new App(
          List.of(Invoices.class), "spring.main.web-application-type=none", "semel.store=memory");

  static final class Id {}

  record Order(Object id) {}

  static class Invoices {
    @Autowired App.Runs runs;

    @RunOnce(name = "joined", key = "'order:' + #id")
    public String joined(Object id) {
      return runs.next();
    }

    @RunOnce(name = "nested", key = "'order:' + #order.id()")
    public String nested(Order order) {
      return runs.next();
    }

    @RunOnce(name = "printed", key = "#order.id().toString()")
    public String printed(Order order) {
      return runs.next();
    }

    @Locked(key = "'order:' + #id")
    public String locked(Object id) {
      return runs.next();
    }
  }

  private final Invoices invoices = app.bean(Invoices.class);

  @Test
  void valueWithNoToStringIsRefused() {
    int before = app.runs();

    Stream.<Runnable>of(
            () -> invoices.joined(new Id()),
            () -> invoices.joined(new Order(new Id())),
            () -> invoices.nested(new Order(new Id())),
            () -> invoices.printed(new Order(new Id())),
            () -> invoices.locked(new Id()))
        .forEach(call -> assertThatThrownBy(call::run).hasMessageContaining("prints differently"));

    assertThat(app.runs()).isEqualTo(before);
  }

  @Test
  void valueThatPrintsItsContentIsAKey() {
    for (Object id :
        List.of(7, UUID.randomUUID(), new Order(7), "Ann@cafe", new Order("Ann@cafe"))) {
      assertThat(invoices.joined(id)).isEqualTo(invoices.joined(id));
      assertThat(invoices.printed(new Order(id))).isEqualTo(invoices.printed(new Order(id)));
    }
  }
}
