package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Attempt;
import dev.semel.rig.Http;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.Relay;
import dev.semel.rig.Wait;
import dev.semel.spring.Idempotent;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import javax.sql.DataSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.filter.OncePerRequestFilter;
import org.springframework.web.util.ContentCachingResponseWrapper;

/**
 * A guarded service for the recipes of clients.md. Each of its accounts has one kind of trouble.
 */
final class TroubledBank implements AutoCloseable {
  /** What a recipe must end with, after how many requests, and how many runs of the handler. */
  enum Trouble {
    LOST_RESPONSE("paid", 2, 1),
    CUT_RESPONSE("paid", 2, 1),
    FOUR_CUT_RESPONSES("no answer", 4, 1),
    IN_PROGRESS("paid", 2, 1),
    UNAVAILABLE_ONCE("paid", 2, 2),
    UNAVAILABLE_FOR_AN_HOUR("503", 1, 1),
    ERROR("500 replay", 2, 1),
    ERROR_WITH_CUT_RESPONSE("500 replay", 2, 1),
    UNKNOWN_WITH_CUT_RESPONSE("500 outcome-unknown", 2, 1),
    ROLLED_BACK_TWICE("paid", 3, 3),
    ROLLED_BACK_ALWAYS("500 rolled-back", 4, 4),
    KEY_REUSED("422 key-reused", 1, 1),
    BROKEN_PROXY("502", 2, 0),
    DECLINED("declined", 1, 1);

    private final String ending;
    private final int requests;
    private final int runs;

    Trouble(String ending, int requests, int runs) {
      this.ending = ending;
      this.requests = requests;
      this.runs = runs;
    }
  }

  record Arrival(String key, long nanos) {}

  private final Relay relay = new Relay(0);
  final App app;

  TroubledBank() {
    app =
        new App(
            List.of(Beans.class, Charges.class, Network.class),
            "bank=" + url(),
            "semel.store=datasource",
            "semel.resume-pause=10m",
            "server.tomcat.max-keep-alive-requests=1");
    relay.redirect(app.port());
    relay.loseReplyTo("/" + Trouble.LOST_RESPONSE + "/");
  }

  String url() {
    return "http://127.0.0.1:" + relay.port();
  }

  List<Arrival> arrivals(Trouble trouble) {
    return app.bean(Network.class).arrivals.getOrDefault(trouble, List.of());
  }

  int runs(Trouble trouble) {
    return app.bean(Charges.class).runs().getOrDefault(trouble, 0);
  }

  /** Checks a recipe that has paid once into each account, with these endings in order. */
  void assertObeyed(List<String> endings) {
    assertThat(endings).hasSameSizeAs(Trouble.values());
    var ending = endings.iterator();
    for (Trouble trouble : Trouble.values()) {
      assertThat(List.of(ending.next(), arrivals(trouble).size(), runs(trouble)))
          .as("ending, requests and runs of %s", trouble)
          .isEqualTo(List.of(trouble.ending, trouble.requests, trouble.runs));
      assertThat(arrivals(trouble).stream().map(Arrival::key).distinct()).hasSize(1);
    }
    for (Trouble toldToWait : List.of(Trouble.IN_PROGRESS, Trouble.UNAVAILABLE_ONCE)) {
      List<Arrival> both = arrivals(toldToWait);
      assertThat(Duration.ofNanos(both.get(1).nanos() - both.get(0).nanos()))
          .isGreaterThanOrEqualTo(Duration.ofSeconds(1));
    }
    assertThat(relay.lostReplies()).isOne();
  }

  /** Checks that one more payment, after the recipe has given up, was a replay under its key. */
  void assertTakenUpAgain(Trouble trouble) {
    assertThat(arrivals(trouble)).hasSize(trouble.requests + 1);
    assertThat(arrivals(trouble).stream().map(Arrival::key).distinct()).hasSize(1);
    assertThat(runs(trouble)).isOne();
  }

  @Override
  public void close() {
    relay.close();
    app.close();
  }

  static class Beans {
    @Bean
    HikariDataSource dataSource() {
      var pool = new HikariDataSource();
      pool.setJdbcUrl(PostgresServer.shared().newDatabase().url());
      pool.setMinimumIdle(1);
      return pool;
    }

    @Bean
    JdbcTransactionManager transactionManager(DataSource dataSource) {
      return new JdbcTransactionManager(dataSource);
    }

    @Bean
    Checkout checkout(@Value("${bank}") String url) {
      return new Checkout(new KeyedClient(url));
    }
  }

  @RestController
  static class Charges {
    private static final Map<String, String> PAID = Map.of("status", "paid");

    private final Map<Trouble, Integer> runs = new ConcurrentHashMap<>();
    private final CountDownLatch begun = new CountDownLatch(1);
    private final CountDownLatch mayEnd = new CountDownLatch(1);

    Map<Trouble, Integer> runs() {
      return runs;
    }

    @GetMapping(path = "/", produces = "text/html")
    String page() {
      return "<!doctype html><title>Bank</title>";
    }

    @Idempotent
    @PostMapping("/accounts/{trouble}/charges")
    ResponseEntity<?> charge(@PathVariable Trouble trouble, Attempt attempt) {
      int run = runs.merge(trouble, 1, Integer::sum);
      if (trouble == Trouble.IN_PROGRESS) {
        begun.countDown();
        Wait.on(mayEnd);
      } else if (trouble == Trouble.UNKNOWN_WITH_CUT_RESPONSE) {
        attempt.declareUnknown();
      }
      return switch (trouble) {
        case UNAVAILABLE_ONCE -> run == 1 ? unavailable(attempt, "1") : ResponseEntity.ok(PAID);
        case UNAVAILABLE_FOR_AN_HOUR -> unavailable(attempt, "3600");
        case ERROR, ERROR_WITH_CUT_RESPONSE -> ResponseEntity.status(500).body("Sorry");
        case DECLINED -> ResponseEntity.status(402).build();
        default -> ResponseEntity.ok(PAID);
      };
    }

    @Idempotent(transactional = true)
    @PostMapping("/accounts/ROLLED_BACK_{times}/charges")
    Map<String, String> rollBack(@PathVariable String times, Attempt attempt) throws SQLException {
      int run = runs.merge(Trouble.valueOf("ROLLED_BACK_" + times), 1, Integer::sum);
      if (times.equals("ALWAYS") || run <= 2) {
        attempt.connection().rollback();
      }
      return PAID;
    }

    private static ResponseEntity<?> unavailable(Attempt attempt, String seconds) {
      attempt.release();
      return ResponseEntity.status(503).header("Retry-After", seconds).build();
    }
  }

  /** Stands in front of Semel. It notes each request of a recipe, and makes trouble on the way. */
  @Order(0)
  static class Network extends OncePerRequestFilter {
    private static final String RIVAL = "Rival";

    private final Map<Trouble, List<Arrival>> arrivals = new ConcurrentHashMap<>();
    private final Charges charges;

    Network(Charges charges) {
      this.charges = charges;
    }

    @Override
    protected boolean shouldNotFilter(HttpServletRequest request) {
      return !request.getMethod().equals("POST") || request.getHeader(RIVAL) != null;
    }

    @Override
    protected void doFilterInternal(
        HttpServletRequest request, HttpServletResponse response, FilterChain chain)
        throws IOException, ServletException {
      Trouble trouble = Trouble.valueOf(request.getRequestURI().split("/", -1)[2]);
      List<Arrival> seen = arrivals.computeIfAbsent(trouble, any -> new CopyOnWriteArrayList<>());
      seen.add(new Arrival(request.getHeader("Idempotency-Key"), System.nanoTime()));
      boolean first = seen.size() == 1;

      if (trouble == Trouble.BROKEN_PROXY) {
        response.setStatus(502);
        response.setContentType("text/html");
        response.getWriter().print("<h1>Bad gateway</h1>");
      } else if (trouble == Trouble.KEY_REUSED) {
        rival(request, trouble, 9900).send();
        chain.doFilter(request, response);
      } else if (trouble == Trouble.IN_PROGRESS && first) {
        var running = rival(request, trouble, 1200).start();
        Wait.on(charges.begun);
        chain.doFilter(request, response);
        charges.mayEnd.countDown();
        running.join();
      } else if ((trouble.name().endsWith("CUT_RESPONSE") && first)
          || (trouble == Trouble.FOUR_CUT_RESPONSES && seen.size() <= 4)) {
        chain.doFilter(request, new ContentCachingResponseWrapper(response));
        response.reset();
        response.setContentType("application/json");
        response.setContentLength(100);
        response.getOutputStream().print("{");
      } else {
        chain.doFilter(request, response);
      }
    }

    /** Another request under the same key. */
    private static Http rival(HttpServletRequest request, Trouble trouble, int cents) {
      return Http.post(request.getLocalPort(), request.getRequestURI())
          .key(request.getHeader("Idempotency-Key"))
          .header(RIVAL, "true")
          .json("{\"account\":\"" + trouble + "\",\"cents\":" + cents + "}");
    }
  }
}
