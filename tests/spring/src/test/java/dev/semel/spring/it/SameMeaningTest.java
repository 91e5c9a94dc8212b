package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.rig.Answer;
import dev.semel.rig.Database;
import dev.semel.rig.SqlServer;
import dev.semel.spring.ledger.Account;
import dev.semel.spring.ledger.Ledger;
import jakarta.persistence.LockModeType;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Runs one application with {@code transactional} off and on, and compares rows and answers. */
@SuppressWarnings("AssignmentExpression") // A handler that changes an entity fits on one line.
class SameMeaningTest {
  /**
   * What must come of a case, as a part of its description, so that no two failures count as equal.
   */
  private record Case(String name, String expected, Teller.Work work) {
    /** Whether a read-only service can write depends on the release of MariaDB's driver. */
    String expected(Database database) {
      return name.endsWith("cannot write") && database.url().startsWith("jdbc:mariadb")
          ? "0 charges"
          : expected;
    }
  }

  private static final List<Case> CASES =
      List.of(
          new Case(
              "a row goes to the interceptor's tenant",
              "3 DE03 0 0 main",
              api -> api.accounts.save(Account.of(3, "DE03")).tenant),
          new Case(
              "a duplicate fails before the charge",
              "409 taken, of 2, 0 charges",
              api -> {
                api.accounts.save(Account.of(3, "DE01"));
                return api.charges.next();
              }),
          new Case(
              "the answer has the new version",
              "200 1,",
              api ->
                  api.services.writing(
                          () -> {
                            Account account = api.first();
                            account.balance = 5;
                            return account;
                          })
                      .version),
          new Case(
              "what a read-only service returns can be masked",
              "1 DE01 100 0",
              api -> api.services.reading(api::first).iban = "masked"),
          new Case(
              "what findById returns can be masked",
              "1 DE01 100 0",
              api -> api.first().iban = "masked"),
          new Case(
              "what a query method returns can be masked",
              "1 DE01 100 0",
              api -> api.accounts.findByIban("DE01").iban = "masked"),
          new Case(
              "what save returns can be masked",
              "3 DE03 0 0",
              api -> api.accounts.save(Account.of(3, "DE03")).iban = "masked"),
          new Case(
              "what a writing service has changed can be masked",
              "1 DE01 7 1",
              api -> {
                Account account =
                    api.services.writing(
                        () -> {
                          Account first = api.first();
                          first.balance = 7;
                          return first;
                        });
                account.iban = "masked";
                return api.entities
                    .createQuery("select count(a) from Account a where a.iban = 'masked'")
                    .getSingleResult();
              }),
          new Case(
              "a saved entity's children can be masked or taken out",
              "[4242 1]",
              api -> {
                Account account =
                    api.services.writing(
                        () -> {
                          Account first = api.first();
                          first.balance = first.cards.size();
                          return first;
                        });
                return account.cards.remove(0).digits = "****";
              }),
          new Case(
              "a child that is loaded lazily can be masked",
              "[4242 1]",
              api -> api.services.writing(api::first).cards.get(0).digits = "****"),
          new Case(
              "what a locked service returns can be masked",
              "1 DE01 99 0",
              api -> {
                api.services.takeOne();
                return api.services.writing(api::first).iban = "masked";
              }),
          new Case(
              "a later service reads the row again unless the session is open in view",
              "200",
              api -> {
                api.services.writing(api::first);
                api.jdbc.update("update account set balance = 50");
                return api.services.writing(() -> api.first().balance--);
              }),
          new Case(
              "what the EntityManager loads can be changed and saved",
              "1 DE01 7 1",
              api -> {
                Account account = api.entities.find(Account.class, 1);
                account.balance = 7;
                return api.accounts.save(account).version;
              }),
          new Case(
              "an optimistic lock raises the version",
              "1 DE01 100 1",
              api -> {
                Account account =
                    api.services.writing(
                        () ->
                            api.entities.find(
                                Account.class, 1, LockModeType.OPTIMISTIC_FORCE_INCREMENT));
                return account.iban = "masked";
              }),
          new Case(
              "an event listener before the commit changes the event's entity",
              "1 DE01 101 1",
              api -> {
                Account account =
                    api.services.writing(
                        () -> {
                          Account first = api.first();
                          api.events.publishEvent(first);
                          return first;
                        });
                return account.iban = "masked";
              }),
          new Case(
              "a nested service is undone alone, with its events",
              "[kept, later]",
              api -> {
                api.services.nested(() -> api.note("kept"));
                assertThatThrownBy(
                        () ->
                            api.services.nested(
                                () -> {
                                  api.events.publishEvent(new Teller.Paid("undone"));
                                  api.accounts.saveAndFlush(Account.of(3, "DE03"));
                                  return api.note("undone") / "".length();
                                }))
                    .isInstanceOf(ArithmeticException.class);
                return api.note("later");
              }),
          new Case(
              "a read-only nested service saves no change",
              "1 DE01 100 0",
              api -> {
                var nested = new TransactionTemplate(api.template.getTransactionManager());
                nested.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED);
                nested.setReadOnly(true);
                return nested.execute(status -> api.first().balance = 0);
              }),
          new Case(
              "a read-only service saves no change",
              "1 DE01 100 0",
              api ->
                  api.services.reading(
                      () -> {
                        api.first().balance = 0;
                        return api.accounts.findByIban("DE02").id
                            + " "
                            + TransactionSynchronizationManager.isCurrentTransactionReadOnly();
                      })),
          new Case(
              "a read-only service cannot write",
              "500",
              api -> api.services.reading(() -> api.note("never"))),
          new Case(
              "read, change and save",
              "1 DE01 7 1",
              api -> {
                Account account = api.first();
                account.balance = 7;
                return api.accounts.save(account).version;
              }),
          new Case(
              "write, read and mask another",
              "2 DE02 100 0",
              api -> {
                api.services.writing(() -> api.first().balance = 7);
                return api.accounts.findById(2).orElseThrow().iban = "masked";
              }),
          new Case(
              "write, read its children and write again",
              "200 4242",
              api -> {
                api.services.writing(() -> api.first().balance = 7);
                String digits = api.services.reading(() -> api.first().cards.get(0).digits);
                api.services.writing(() -> api.first().balance = 8);
                return digits;
              }),
          new Case(
              "mask, and then write something else",
              "200",
              api -> {
                api.first().iban = "masked";
                return api.accounts.save(Account.of(3, "DE03")).id;
              }),
          new Case(
              "a read-only service within a writing one joins it",
              "1 DE01 7 1",
              api -> api.services.writing(() -> api.services.reading(api::first).balance = 7)),
          new Case(
              "a query does not save what the handler has changed",
              "200 free",
              api -> {
                api.first().iban = "DE09";
                return api.accounts.findByIban("DE09") == null ? "free" : "taken";
              }),
          new Case(
              "read, write something else and mask",
              "1 DE01 100 0",
              api -> {
                Account account = api.first();
                api.accounts.save(Account.of(3, "DE03"));
                return account.iban = "masked";
              }),
          new Case(
              "a failed lookup is caught",
              "3 DE03",
              api -> {
                assertThatThrownBy(
                        () -> api.services.reading(() -> api.accounts.findById(3).orElseThrow()))
                    .isInstanceOf(NoSuchElementException.class);
                return api.accounts.save(Account.of(3, "DE03")).id;
              }),
          new Case(
              "a supporting service has one session",
              "200 1,",
              api -> api.services.supporting(() -> api.accounts.findByIban("DE01").cards.size())),
          new Case(
              "a listener before the commit changes what it loads",
              "1 DE01 7 1",
              api ->
                  api.services.writing(
                      () -> {
                        TransactionSynchronizationManager.registerSynchronization(
                            new TransactionSynchronization() {
                              @Override
                              public void beforeCommit(boolean readOnly) {
                                api.first().balance = 7;
                              }
                            });
                        return "registered";
                      })),
          new Case(
              "a transaction of its own changes what was read",
              "200",
              api -> {
                Account account = api.first();
                return api.services.apart(() -> account.balance = 7);
              }),
          new Case(
              "a transaction of its own may add a row after the request's writes",
              "[audit]",
              api -> {
                api.services.writing(() -> api.first().balance = 7);
                return api.services.apart(() -> api.note("audit"));
              }),
          new Case(
              "a timeout stops a slow statement",
              "500",
              api -> api.services.withinOneSecond(() -> api.sleep(20))),
          new Case(
              "a timeout ends with its service",
              "200 1,",
              api -> {
                api.services.withinOneSecond(api::first);
                api.sleep(1.1);
                api.services.writing(() -> api.first().balance = 7);
                return api.note("late");
              }),
          new Case(
              "an exception that is forgiven commits",
              "1 DE01 7 1",
              api -> {
                assertThatThrownBy(
                        () ->
                            api.services.forgiving(
                                () -> {
                                  api.first().balance = 7;
                                  throw new IllegalArgumentException();
                                }))
                    .isInstanceOf(IllegalArgumentException.class);
                return "forgiven";
              }),
          new Case(
              "a doomed service fails before the charge",
              "0 charges",
              api -> {
                api.services.writing(
                    () ->
                        assertThatThrownBy(() -> api.services.writing(() -> 1 / "".length()))
                            .isInstanceOf(ArithmeticException.class));
                return api.charges.next();
              }),
          new Case(
              "a template flushes when it returns",
              "409 taken, of 2, 0 charges",
              api -> {
                api.template.executeWithoutResult(status -> api.first().iban = "DE02");
                return api.charges.next();
              }),
          new Case(
              "a listener after the commit runs once for an event",
              "[receipt e in main #0]",
              api -> {
                api.services.writing(
                    () -> {
                      api.events.publishEvent(new Teller.Paid("e"));
                      api.events.publishEvent(new Teller.Paid("e"));
                      return null;
                    });
                return "published";
              }));

  private static List<String> describeAll(
      Database database, boolean openInView, boolean transactional) {
    try (App app =
        Teller.start(
            database,
            List.of(),
            "spring.jpa.open-in-view=" + openInView,
            "semel.transactional=" + transactional)) {
      return Stream.of("main", "north")
          .flatMap(tenant -> CASES.stream().map(each -> describe(app, each, tenant, openInView)))
          .toList();
    }
  }

  private static String describe(App app, Case each, String tenant, boolean openInView) {
    // These take seconds, and depend on neither.
    if (each.name().contains("timeout") && !(tenant.equals("main") && openInView)) {
      return each.expected();
    }
    JdbcTemplate jdbc = app.bean(JdbcTemplate.class);
    jdbc.batchUpdate(
        ("delete from semel_record;" + Ledger.ROWS.replace("main", tenant)).strip().split(";", 0));
    app.bean(Teller.Api.class).work = each.work();
    int before = app.runs();
    Answer answer = app.post("/work").header("X-Tenant", tenant).send();
    return "%s %s, %d charges, %s, %s, %s"
        .formatted(
            answer.outcome(),
            answer.status() == 500 ? "" : answer.text(),
            app.runs() - before,
            jdbc.queryForList(
                "select concat_ws(' ', id, iban, balance, version, tenant) from account order by"
                    + " id",
                String.class),
            jdbc.queryForList("select concat_ws(' ', digits, account) from card", String.class),
            jdbc.queryForList("select text from note order by 1", String.class));
  }

  @TestFactory
  Stream<DynamicTest> modeChangesNoRowAndNoAnswer() {
    return compare(SqlServer.POSTGRES, true, false);
  }

  /** Open-in-view has no bearing on the database, so only Boot's default is tried. */
  @TestFactory
  Stream<DynamicTest> norDoesItOnMySql() {
    return compare(SqlServer.MYSQL, true);
  }

  private static Stream<DynamicTest> compare(SqlServer server, Boolean... openInViews) {
    Database database = server.newDatabase(Ledger.SCHEMA);
    return Stream.of(openInViews)
        .flatMap(
            openInView -> {
              List<String> off = describeAll(database, openInView, false);
              List<String> on = describeAll(database, openInView, true);
              return IntStream.range(0, off.size())
                  .mapToObj(
                      i -> {
                        Case each = CASES.get(i % CASES.size());
                        String name = each.name() + ", open-in-view " + openInView;
                        return DynamicTest.dynamicTest(
                            name,
                            () ->
                                assertThat(on.get(i))
                                    .as(name)
                                    .isEqualTo(off.get(i))
                                    .contains(
                                        each.expected(database)
                                            .replace("main", i < CASES.size() ? "main" : "north")));
                      });
            });
  }
}
