package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.concurrency.Locks;
import dev.semel.spring.Idempotent;
import dev.semel.spring.Locked;
import dev.semel.spring.RunOnce;
import dev.semel.spring.test.AutoConfigureSemel;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** The starter never keeps keys in memory unless it is asked to. */
@ExtendWith(OutputCaptureExtension.class)
class NoStoreNamedTest {

  @RestController
  static class Handler {
    @Idempotent
    @PostMapping("/pay")
    void pay() {}
  }

  static class Consumer {
    @RunOnce(name = "handle", key = "#id")
    public void handle(String id) {}
  }

  static class Locker {
    @Locked(key = "'a'")
    public void work() {}
  }

  record GivenSemel(Semel semel) {}

  record GivenLocks(Locks locks) {}

  @ParameterizedTest
  @ValueSource(classes = {Consumer.class, Locker.class, GivenSemel.class, GivenLocks.class})
  void beanThatNeedsAStoreStopsStartUp(Class<?> bean, CapturedOutput output) {
    assertThatThrownBy(() -> App.plain(List.of(bean), App.NO_STORE_NAMED).close())
        .hasMessageContaining(bean.getSimpleName());

    assertThat(output.getAll()).contains("APPLICATION FAILED TO START", "semel.store=memory");
  }

  @Test
  void guardedRequestsStopStartUp() {
    assertThatThrownBy(() -> new App(Handler.class, App.NO_STORE_NAMED).close())
        .hasMessageContainingAll("Handler.pay", "semel.store=memory");
    assertThatThrownBy(
            () -> new App(List.of(), App.NO_STORE_NAMED, "semel.routes.a.paths=/a").close())
        .hasMessageContainingAll("paths", "semel.store=memory");
  }

  @Test
  void applicationThatGuardsNothingStartsAndRunsNothingUnguarded(CapturedOutput output) {
    try (var app = new App(List.of(), App.NO_STORE_NAMED)) {
      assertThat(output.getAll()).doesNotContain("memory store");

      assertThat(StoreChoiceTest.runOnce(app)).isInstanceOf(Outcome.StoreUnavailable.class);
      assertThat(output.getAll()).contains("semel.store=memory");
    }
  }

  @Test
  void guardThatIsOffNeedsNoStore() {
    try (App app = App.plain(List.of(Consumer.class), App.NO_STORE_NAMED, "semel.enabled=false")) {
      assertThat(StoreChoiceTest.runOnce(app)).isInstanceOf(Outcome.Done.class);
    }
  }

  @AutoConfigureSemel
  static class UsersTest {}

  @Test
  void usersTestGetsTheMemoryStore() {
    try (App app = App.plain(List.of(UsersTest.class, Consumer.class), App.NO_STORE_NAMED)) {
      assertThat(StoreChoiceTest.runOnce(app)).isEqualTo(new Outcome.Done<>("ran", false));
    }
  }
}
