package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.concurrency.Locks;
import dev.semel.concurrency.RefusalException;
import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Tier;
import dev.semel.servlet.Problem;
import dev.semel.spring.Locked;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.cors.CorsConfiguration;
import org.springframework.web.filter.CorsFilter;
import org.springframework.web.servlet.ModelAndView;

/** What becomes of a key when something other than the handler's own answer ends its run. */
@Tag(Tier.QUICK)
class FreedKeysTest {
  @AutoClose
  static final App app =
      new App(
          List.of(Shop.class, Bank.Vault.class, Open.class),
          "features=security",
          "semel.paths=/**",
          "semel.hash-window=5m",
          "semel.lock-wait=0s",
          "semel.filter-order=0");

  @EnableMethodSecurity
  static class Open {
    @Bean
    SecurityFilterChain chain(HttpSecurity http) throws Exception {
      return http.csrf(csrf -> csrf.disable()).build();
    }

    @Bean
    CorsFilter behindSemel() {
      return new CorsFilter(request -> new CorsConfiguration().applyPermitDefaultValues());
    }
  }

  @RestController
  static class Shop {
    @Autowired App.Runs runs;
    @Autowired Locks locks;
    @Autowired Bank.Vault vault;

    @Locked(key = "'stock'")
    @PostMapping("/locked")
    String locked() {
      return runs.next();
    }

    @PostMapping("/locks")
    String locks() {
      String run = runs.next();
      return locks.named("stock").call(() -> run);
    }

    @PostMapping("/lock-store")
    void lockStore() {
      throw RefusalException.of(
          Problem.of(503, "store-unavailable", runs.next(), "", Map.of()),
          Map.of("Retry-After", "1"));
    }

    @PostMapping("/conflict")
    void conflict() {
      throw new OptimisticLockingFailureException(runs.next());
    }

    @PostMapping("/denies")
    void denies() {
      throw new AccessDeniedException(runs.next());
    }

    @PostMapping("/vault")
    void vault() {
      runs.next();
      vault.open();
    }

    @PostMapping("/provider")
    void provider() throws IOException {
      runs.next();
      throw new IOException("Broken pipe");
    }

    @PostMapping("/provider/later")
    Callable<String> providerLater() {
      return () -> {
        provider();
        return "paid";
      };
    }

    @PostMapping("/forwards")
    ModelAndView forwards() {
      runs.next();
      return new ModelAndView("forward:/receipt");
    }

    @PostMapping("/receipt")
    void receipt(@RequestParam int missing) {}
  }

  private static void expect(Http request, int runs, String... outcomes) {
    int before = app.runs();
    assertThat(App.outcomes(request, request)).as(request.path()).containsExactly(outcomes);
    assertThat(app.runs() - before).as(request.path()).isEqualTo(runs);
  }

  @Test
  void busyLockFreesTheKeyOnlyBeforeTheMethod() {
    Http before = app.post("/locked");
    Http inside = app.post("/locks");
    app.bean(Locks.class)
        .named("stock")
        .call(
            () -> {
              expect(before, 0, "423 locked", "423 locked");
              expect(inside, 1, "423 locked", "423 locked");
              return true;
            });

    expect(before, 1, "200", "200 replay");
    Answer stored = inside.send();
    assertThat(stored.isReplay()).isTrue();
    assertThat(stored.header("Retry-After")).isEmpty();
    assertThat(stored.text()).doesNotContainIgnoringCase("try again");
    expect(app.post("/lock-store"), 1, "503 store-unavailable", "503 store-unavailable");
  }

  @Test
  void conflictFreesNoKeyAndAdvisesNoNewOne() {
    Http hashed = Http.post(app.port(), "/conflict").header("X-Api-Key", "ann");

    expect(hashed, 1, "409 conflict", "422 duplicate");
    assertThat(hashed.header("If-Match", "\"1\"").send().text()).doesNotContain("new");
  }

  @Test
  void denialInsideTheHandlerFreesNoKey() {
    expect(app.post("/denies"), 1, "403", "403 replay");
    expect(app.post("/vault"), 1, "403", "403 replay");
  }

  @Test
  void brokenConnectionToProviderIsNoSuccess() {
    for (String path : List.of("/provider", "/provider/later")) {
      Http request = app.post(path);
      int before = app.runs();

      // Spring 6 would answer such an exception with 200, and Spring 7 answers it with 500.
      assertThat(List.of(request.send().status(), request.send().status(), app.runs() - before))
          .containsExactly(500, 500, 1);
    }
  }

  @Test
  void bindingThatFailsAfterForwardFreesNothing() {
    expect(app.post("/forwards"), 1, "400", "400 replay");
  }

  @Test
  void corsFilterBehindSemelCoversItsRefusals() {
    assertThat(
            app.post("/denies")
                .key("a b")
                .header("Origin", "https://a.example")
                .send()
                .header("Access-Control-Allow-Origin"))
        .isEqualTo("*");
  }
}
