package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Attempt;
import dev.semel.rig.Tier;
import dev.semel.spring.Idempotent;
import dev.semel.spring.Locked;
import dev.semel.spring.RetryOnConflict;
import dev.semel.spring.RunOnce;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Lazy;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Annotations and settings that would guard nothing. */
@ExtendWith(OutputCaptureExtension.class)
@Tag(Tier.QUICK)
class NoEffectTest {
  static class Service {
    @Idempotent
    public void pay() {}
  }

  @Idempotent
  static class WholeService {}

  @RestController
  static class Helper {
    @PostMapping("/pay")
    void pay() {
      helper();
    }

    @Idempotent
    private void helper() {}
  }

  @Idempotent
  @RestController
  static class OnlyReads {
    @GetMapping("/read")
    void read() {}
  }

  @RestController
  static class OtherMethod {
    @Idempotent(methods = "PUT")
    @PostMapping("/pay")
    void pay() {}
  }

  @Lazy
  static class MadeLater {
    @Locked(key = "'a'")
    static void work() {}
  }

  static class TooEarly implements BeanPostProcessor, org.springframework.core.PriorityOrdered {
    @RetryOnConflict
    public void work() {}

    @Override
    public int getOrder() {
      return 0;
    }
  }

  static class BehindInterface implements Runnable {
    @Override
    public void run() {}

    @RunOnce(name = "work", key = "#id")
    public void work(String id) {}
  }

  static class CallsItself {
    public void batch(List<String> ids) {
      ids.forEach(this::one);
    }

    @RunOnce(name = "one", key = "#id")
    public void one(String id) {}
  }

  static class CalledFromWithin {
    public Runnable later(String id) {
      return new Runnable() {
        @Override
        public void run() {
          one(id);
        }
      };
    }

    @RunOnce(name = "one", key = "#id")
    public void one(String id) {}
  }

  static class CalledThroughItsProxy {
    record Task(CalledThroughItsProxy bean) {
      void run() {
        bean.one("a");
      }
    }

    @RunOnce(name = "one", key = "#id")
    public void one(String id) {}
  }

  abstract static class Listener<T> {
    public void receive(T message) {
      handle(message);
    }

    public abstract void handle(T message);
  }

  static class CalledByItsSuperclass extends Listener<String> {
    @Override
    @RunOnce(name = "handle", key = "#id")
    public void handle(String id) {}
  }

  @RestController
  static class Unguarded {
    @PostMapping("/pay")
    void pay(Attempt attempt) {}
  }

  static Stream<Arguments> mistakes() {
    return Stream.of(
        Arguments.of(CallsItself.class, "CallsItself.one has no effect", "the calls from [batch]"),
        Arguments.of(
            CalledByItsSuperclass.class, "handle has no effect", "the calls from [receive]"),
        Arguments.of(CalledFromWithin.class, "one has no effect", "the calls from [run]"),
        Arguments.of(Unguarded.class, "nothing guards [/pay]", "Optional<Attempt>"),
        Arguments.of(Service.class, "Service.pay has no effect", "@RunOnce for a service"),
        Arguments.of(WholeService.class, "WholeService has no effect", "POST, PUT"),
        Arguments.of(Helper.class, "Helper.helper has no effect", "POST, PUT"),
        Arguments.of(OnlyReads.class, "OnlyReads has no effect", "POST, PUT"),
        Arguments.of(OtherMethod.class, "OtherMethod.pay has no effect", "'methods'"),
        Arguments.of(MadeLater.class, "MadeLater.work", "static"),
        Arguments.of(TooEarly.class, "TooEarly.work has no effect", "no proxy"),
        Arguments.of(
            BehindInterface.class, "BehindInterface.work has no effect", "proxy-target-class"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void annotationWithNoEffectStopsStartUp(
      Class<?> bean, String fault, String cure, CapturedOutput output) {
    assertThatThrownBy(() -> new App(bean, "spring.aop.proxy-target-class=false").close())
        .isInstanceOf(RuntimeException.class);
    assertThat(output.getAll()).contains("APPLICATION FAILED TO START", fault, cure);
  }

  @Test
  void notWhenANestedClassIsGivenTheBean() {
    try (App app = new App(CalledThroughItsProxy.class)) {
      assertThat(app.context.isActive()).isTrue();
    }
  }

  @Test
  void notWhenSemelIsOffOrNoRequestCanCome() {
    try (App disabled = new App(Service.class, "semel.enabled=false");
        App worker = App.plain(List.of(Orders.class))) {
      assertThat(List.of(disabled.context.isActive(), worker.context.isActive()))
          .containsOnly(true);
    }
  }
}
