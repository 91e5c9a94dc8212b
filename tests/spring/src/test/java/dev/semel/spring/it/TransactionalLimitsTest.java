package dev.semel.spring.it;

import static dev.semel.rig.Wait.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Attempt;
import dev.semel.rig.Answer;
import dev.semel.rig.Database;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.Wait;
import dev.semel.servlet.IdempotencyFilter;
import dev.semel.spring.ledger.Account;
import dev.semel.spring.ledger.Ledger;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.persistence.LockModeType;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.jta.JtaTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.filter.ShallowEtagHeaderFilter;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Where a transactional route differs from a plain one: it undoes, refuses, and says why. */
@ExtendWith(OutputCaptureExtension.class)
class TransactionalLimitsTest {
  private static final Database database = PostgresServer.shared().newDatabase(Ledger.SCHEMA);

  @AutoClose
  static final App app =
      Teller.start(
          database,
          List.of(),
          "semel.transactional=true",
          "spring.jpa.open-in-view=false",
          "semel.routes.strict.paths=/strict",
          "semel.routes.strict.isolation=Serializable");

  @BeforeEach
  void reset() {
    database.execute(Ledger.ROWS);
  }

  private static Http doing(App on, Teller.Work work) {
    on.bean(Teller.Api.class).work = work;
    return on.post("/work");
  }

  private static double rolledBack(App on) {
    return on.bean(MeterRegistry.class)
        .counter("semel.requests", "outcome", "rolled-back", "route", "/**")
        .count();
  }

  @Test
  void serviceThatAsksForMoreIsolationFailsBeforeItsBody(CapturedOutput output) {
    Answer annotated = doing(app, api -> api.services.withdraw(api.charges::next)).send();
    int before = app.runs();
    Answer templated =
        doing(
                app,
                api -> {
                  var template = new TransactionTemplate(api.template.getTransactionManager());
                  template.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);
                  return template.execute(status -> api.charges.next());
                })
            .send();

    assertThat(List.of(annotated.status(), templated.status(), app.runs() - before))
        .containsExactly(500, 500, 0);
    assertThat(output.getAll())
        .contains(
            "withdraw asks for serializable",
            "Set isolation=serializable",
            "Set isolation=repeatable-read");
    assertThat(database.count("note")).isZero();
  }

  @Test
  void ofTwoWithdrawalsAtOnceOnePays() {
    var bothHaveRead = new CyclicBarrier(2);
    var unused =
        doing(
            app,
            api ->
                api.services.withdraw(
                    () -> Io.get(() -> bothHaveRead.await(60, TimeUnit.SECONDS))));

    List<Answer> answers = Wait.forAll(2, 2, i -> app.post("/strict").send());

    assertThat(answers).filteredOn(answer -> answer.status() == 200).hasSize(1);
    assertThat(database.count("note")).isEqualTo(1);
  }

  @Test
  void nestedServiceThatAsksForMoreIsolationFailsBeforeItsBody(CapturedOutput output) {
    int before = app.runs();
    Http request = doing(app, api -> api.services.withdrawNested(api.charges::next));

    assertThat(request.send().status() + " " + (app.runs() - before)).isEqualTo("500 0");
    assertThat(output.getAll()).contains("withdrawNested asks for serializable");
    assertThat(request.at("/strict").send().text()).isEqualTo("paid");
  }

  @Test
  void whatIsPersistedOutsideAServiceIsSavedAndFound() {
    Answer answer =
        doing(
                app,
                api -> {
                  api.entities.persist(Account.of(3, "DE03"));
                  Object count =
                      api.entities.createQuery("select count(a) from Account a").getSingleResult();
                  api.entities.remove(api.entities.find(Account.class, 2));
                  return count;
                })
            .send();

    assertThat(answer.text()).isEqualTo("3");
    assertThat(database.column("select id from account order by id")).containsExactly("1", "3");
  }

  @Test
  @SuppressWarnings("AssignmentExpression") // A handler that changes an entity fits on one line.
  void changeThatMayOrMayNotBeMeantToBeSavedFails(CapturedOutput output) {
    List<Teller.Work> unclear =
        List.of(
            api -> api.entities.find(Account.class, 1).balance = api.note("undone"),
            api -> {
              Account account = api.entities.find(Account.class, 1);
              api.services.writing(() -> api.note("undone"));
              return account.balance = 7;
            },
            api ->
                api.services.writing(
                    () -> {
                      Account account = api.first();
                      TransactionSynchronizationManager.registerSynchronization(
                          new TransactionSynchronization() {
                            @Override
                            public void beforeCommit(boolean readOnly) {
                              account.balance = 7;
                            }
                          });
                      return api.note("undone");
                    }));

    assertThat(unclear)
        .allMatch(work -> doing(app, work).send().outcome().equals("500 rolled-back"));
    assertThat(database.count("note")).isZero();
    assertThat(output.getAll())
        .contains("Make the change in such a method", "Have the callback load the entity");
  }

  @Test
  void serviceWithItsOwnTransactionFailsIfItReadsWhatItCannotSee() {
    Teller.Work work =
        own -> {
          own.services.writing(() -> own.first().balance = 7);
          return own.services.apart(() -> own.note("balance " + own.first().balance));
        };

    assertThat(doing(app, work).send().status()).isEqualTo(500);
    assertThat(database.count("note")).isZero();
  }

  @Test
  void optimisticLockOfAServiceIsChecked() {
    Teller.Work work =
        api ->
            api.services.writing(
                () -> {
                  api.entities.find(Account.class, 1, LockModeType.OPTIMISTIC);
                  database.execute("update account set version = 5");
                  return api.note("undone");
                });

    assertThat(doing(app, work).send().status()).isGreaterThanOrEqualTo(400);
    assertThat(database.count("note")).isZero();
  }

  @Test
  void serviceWithItsOwnTransactionFailsIfItUpdatesWhatItCannotSee() {
    Teller.Work work =
        api ->
            api.note("new")
                + api.services.apart(() -> api.jdbc.update("update note set text = 'seen'"));

    assertThat(doing(app, work).send().status()).isEqualTo(500);
  }

  @Test
  void extendedManagerIsStillAnObject() {
    Object manager = app.bean(JpaTransactionManager.class);

    assertThat(new HashSet<>(List.of(manager)).contains(manager)).isTrue();
    assertThat(manager.equals(new Object())).isFalse();
    assertThat(manager.toString()).contains("JpaTransactionManager");
  }

  @Test
  void handlerThatThrowsIsUndoneHoweverThatIsAnswered() {
    Map<Exception, String> outcomes =
        Map.of(
            new Teller.Answered(302),
            "302",
            new Teller.Answered(200),
            "200",
            new UnsupportedOperationException(),
            "500 rolled-back",
            new IOException("Broken pipe"),
            "500");
    outcomes.forEach(
        (failure, outcome) -> {
          Http request =
              doing(
                  app,
                  api -> {
                    api.note("undone");
                    throw failure;
                  });

          assertThat(App.outcomes(request, request))
              .as("%s", failure)
              .allMatch(each -> each.startsWith(outcome) && !each.endsWith("replay"));
          assertThat(database.count("note")).isZero();
        });
  }

  @Test
  void secondManagerOnTheConnectionJoinsAndCommitsNothing() {
    var second = new TransactionTemplate(new JdbcTransactionManager(app.bean(DataSource.class)));
    Answer threw =
        doing(app, api -> second.execute(status -> api.note("undone")) / "".length()).send();
    Answer returned = doing(app, api -> second.execute(status -> api.note("kept"))).send();

    assertThat(threw.outcome() + " " + returned.outcome()).isEqualTo("500 200");
    assertThat(database.column("select text from note")).containsExactly("kept");
  }

  static class Forwarding implements WebMvcConfigurer {
    @Override
    public void addInterceptors(InterceptorRegistry registry) {
      registry
          .addInterceptor(
              new HandlerInterceptor() {
                @Override
                public boolean preHandle(
                    HttpServletRequest request, HttpServletResponse response, Object handler)
                    throws Exception {
                  request.getRequestDispatcher("/work").forward(request, response);
                  return false;
                }
              })
          .addPathPatterns("/strict")
          .order(1);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void handlerThatAnInterceptorForwardsToRunsOnce(boolean transactional) {
    try (App forwarding =
        Teller.start(database, List.of(Forwarding.class), "semel.transactional=" + transactional)) {
      Http request =
          doing(
                  forwarding,
                  api ->
                      ResponseEntity.status(303)
                          .body(api.accounts.save(Account.of(3, api.charges.next())).iban))
              .at("/strict");

      assertThat(forwarding.twice(request).status()).isEqualTo(303);
      assertThat(database.count("account")).isEqualTo(3);
    }
  }

  @Aspect
  static class Swallowing {
    @Around("execution(* dev.semel.spring.it.Teller.Api.work())")
    Object swallow(ProceedingJoinPoint call) throws Throwable {
      try {
        return call.proceed();
      } catch (ArithmeticException e) {
        return "sorry";
      }
    }
  }

  @Test
  void exceptionThatAnAspectSwallowsIsUndoneToo() {
    try (App swallowing =
        Teller.start(database, List.of(Swallowing.class), "semel.transactional=true")) {
      ((Teller.Api) AopProxyUtils.getSingletonTarget(swallowing.bean(Teller.Api.class))).work =
          api -> api.note("undone") / "".length();

      assertThat(swallowing.post("/work").send().text()).isEqualTo("sorry");
      assertThat(database.count("note")).isZero();
    }
  }

  @Test
  void rollbackIsCountedLoggedAndWordedForTheDatabaseAlone(CapturedOutput output) {
    double before = rolledBack(app);
    var attempt = new AtomicReference<Attempt>();

    Answer answer =
        doing(
                app,
                api -> {
                  var request =
                      ((org.springframework.web.context.request.ServletRequestAttributes)
                              org.springframework.web.context.request.RequestContextHolder
                                  .currentRequestAttributes())
                          .getRequest();
                  attempt.set(IdempotencyFilter.attempt(request).orElseThrow());
                  api.template.executeWithoutResult(TransactionStatus::setRollbackOnly);
                  return api.charges.next();
                })
            .send();

    assertThat(answer.outcome()).isEqualTo("500 rolled-back");
    assertThat(answer.text())
        .contains("database writes", "Calls that it made to other systems")
        .doesNotContain("Nothing");
    assertThat(rolledBack(app)).isEqualTo(before + 1);
    assertThat(output.getAll())
        .contains(
            "reference "
                + attempt.get().reference()
                + ", derived key "
                + attempt.get().derivedKey());
  }

  @Test
  void idleRunIsCountedWhetherOrNotItTouchesTheDatabaseAgain() {
    try (App impatient =
        Teller.start(database, List.of(), "semel.transactional=true", "semel.lease=1s")) {
      for (boolean again : List.of(false, true)) {
        Answer answer =
            doing(
                    impatient,
                    api -> {
                      until(
                          () ->
                              database.count(
                                      "pg_stat_activity where datname = current_database() and"
                                          + " state = 'idle in transaction'")
                                  == 0);
                      return again ? api.note("late") : "done";
                    })
                .send();

        assertThat(answer.status()).isEqualTo(500);
      }
      assertThat(rolledBack(impatient)).isEqualTo(2);
    }
  }

  @Test
  void operationInAfterCommitCallbackHasTransactionOfItsOwn() {
    Teller.Api api = app.bean(Teller.Api.class);
    for (int i = 0; i < 2; i++) {
      api.template.executeWithoutResult(
          status -> {
            api.events.publishEvent(new Teller.Paid("heard"));
            TransactionSynchronizationManager.registerSynchronization(
                new TransactionSynchronization() {
                  @Override
                  public void afterCommit() {
                    api.services.receiptOnce(new Teller.Paid("called"));
                  }
                });
          });
    }

    assertThat(database.column("select left(text, 13) from note order by 1"))
        .containsExactly("receipt calle", "receipt heard");
    assertThat(database.count("note n, semel_record r where n.xmin = r.xmin")).isEqualTo(2);
  }

  @Test
  void duplicateOnAnotherNodeGets409AndThenTheReplay() {
    var gate = new CountDownLatch(1);
    try (App other = Teller.start(database, List.of(), "semel.transactional=true")) {
      int before = app.runs();
      Http request =
          doing(
              app,
              api -> {
                String run = api.charges.next();
                Wait.on(gate);
                return run;
              });
      CompletableFuture<Answer> first = request.start();
      until(() -> app.runs() > before);

      assertThat(App.outcomes(request, request.to(other.port()))).containsOnly("409 in-progress");
      gate.countDown();
      assertThat(first.join().text()).isEqualTo(request.to(other.port()).send().text());
      assertThat(other.bean(JpaTransactionManager.class)).isNotNull();
    } finally {
      gate.countDown();
    }
  }

  static class Routing {
    @Bean
    DataSource dataSource(Environment environment) {
      var routing =
          new AbstractRoutingDataSource() {
            @Override
            protected Object determineCurrentLookupKey() {
              return Ledger.tenant();
            }
          };
      routing.setTargetDataSources(
          Map.of(
              "main",
              new DriverManagerDataSource(database.url()),
              "north",
              new DriverManagerDataSource(environment.getRequiredProperty("north"))));
      return routing;
    }
  }

  @Test
  void routingDataSourceGetsTheRowAndTheRecordOrIsRefused(CapturedOutput output)
      throws IOException {
    Database north = PostgresServer.shared().newDatabase(Ledger.SCHEMA);
    try (App routed =
            Teller.start(
                database,
                List.of(Routing.class),
                "semel.transactional=true",
                "north=" + north.url());
        InputStream schema =
            getClass().getResourceAsStream("/dev/semel/postgres/migration/R__semel_1_record.sql")) {
      Http request = doing(routed, api -> api.note(api.charges.next())).header("X-Tenant", "north");

      assertThat(request.send().outcome() + " " + routed.runs())
          .isEqualTo("503 store-unavailable 0");
      assertThat(output.getAll()).contains("semel_record");
      north.execute(new String(schema.readAllBytes(), UTF_8));
      routed.twice(request);
      assertThat(List.of(north.count("note"), database.count("note"))).containsExactly(1L, 0L);
    }
  }

  static class Buffering {
    @Bean
    Filter buffering() {
      return new ShallowEtagHeaderFilter();
    }
  }

  @Test
  void filterBehindThatBuffersIsRecordedWholeOrRefused(CapturedOutput output) {
    for (boolean openInView : List.of(false, true)) {
      try (App buffered =
          Teller.start(
              database,
              List.of(Buffering.class),
              "semel.transactional=true",
              "semel.filter-order=0",
              "spring.jpa.open-in-view=" + openInView)) {
        Http request = doing(buffered, api -> api.charges.next());
        if (openInView) {
          assertThat(request.send().status() + " " + buffered.runs()).isEqualTo("500 0");
          assertThat(output.getAll()).contains("Remove semel.filter-order");
        } else {
          assertThat(buffered.twice(request).text()).isEqualTo("run 1");
        }
      }
    }
  }

  static class Narayana {
    @Bean
    JtaTransactionManager transactionManager() {
      return new JtaTransactionManager(
          com.arjuna.ats.jta.UserTransaction.userTransaction(),
          com.arjuna.ats.jta.TransactionManager.transactionManager());
    }
  }

  @Test
  void jtaStopsStartUp() {
    assertThatThrownBy(
            () ->
                App.plain(
                        List.of(Narayana.class, Teller.Services.class),
                        "features=jpa",
                        "spring.datasource.url=" + database.url(),
                        "semel.store=datasource",
                        "spring.data.jpa.repositories.enabled=false",
                        "spring.autoconfigure.exclude=org.springframework.boot.autoconfigure.orm.jpa.HibernateJpaAutoConfiguration,org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration")
                    .close())
        .hasStackTraceContaining("cannot join a JTA transaction");
  }

  @Test
  void isolationWithoutTransactionStopsStartUp() {
    assertThatThrownBy(
            () ->
                new App(
                        List.of(),
                        "semel.routes.a.paths=/a",
                        "semel.routes.a.isolation=repeatable read")
                    .close())
        .hasStackTraceContaining("no effect unless 'transactional' is true");
  }
}
