package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.semel.Attempt;
import dev.semel.Listener;
import dev.semel.Operation;
import dev.semel.OperationRecords;
import dev.semel.Outcome;
import dev.semel.RecordStatus;
import dev.semel.ResumableOperation;
import dev.semel.ResumeContext;
import dev.semel.RunFailedException;
import dev.semel.Semel;
import dev.semel.StepFinding;
import dev.semel.StepStatus;
import dev.semel.Steps;
import dev.semel.rig.Tier;
import dev.semel.rig.Wait;
import dev.semel.store.RecordId;
import java.io.IOException;
import java.time.Duration;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules on resuming, failing and fencing, for the steps that work on every store. */
@Tag(Tier.QUICK)
class StepsTest extends StoreTest {
  static class NoFunds extends RuntimeException {
    NoFunds(String message) {
      super(message);
    }
  }

  static final class Overdrawn extends NoFunds {
    Overdrawn(int cents) {
      super("short of " + cents);
    }
  }

  private final List<String> calls = new CopyOnWriteArrayList<>();
  private final AtomicBoolean broken = new AtomicBoolean(true);
  private Nodes nodes;

  @BeforeEach
  void openStore() {
    nodes = closing(new Nodes(SharedStores.named(store)));
  }

  private String note(String call) {
    calls.add(call);
    return call;
  }

  private void failWhileBroken() {
    if (broken.get()) {
      throw new IllegalStateException("broken");
    }
  }

  private static ResumableOperation<String, String> pay(
      Semel node, ResumableOperation.Work<String, String> work) {
    return node.resumable("pay", String.class, String.class, work);
  }

  private String chargeAndMail(String order, Attempt attempt) {
    String charge =
        attempt.steps().idempotent("charge", String.class, key -> note("charge " + order));
    attempt.steps().atMostOnce("mail", key -> note("mail"));
    return charge;
  }

  @Test
  void nextCallSkipsWhatIsDoneAndRepeatsTheStepThatThrewWithItsKey() {
    List<String> keys = new ArrayList<>();
    var operation =
        nodes.byCalls(
            (order, attempt) -> {
              Steps steps = attempt.steps();
              List<LocalTime> none =
                  steps.idempotent(
                      "generic",
                      new TypeReference<List<LocalTime>>() {},
                      key -> {
                        keys.add(key);
                        return List.of();
                      });
              steps.atMostOnce("mail", key -> note("mail"));
              assertThat(steps.idempotent("null", String.class, key -> null)).isNull();
              return none
                  + steps.idempotent(
                      "charge",
                      String.class,
                      key -> {
                        keys.add(key);
                        failWhileBroken();
                        return order;
                      });
            });

    assertThatThrownBy(() -> operation.run("k", "a")).hasMessage("broken");
    assertThat(Nodes.awaitOperator(operation, "k").steps())
        .extracting(StepStatus::name)
        .containsExactly("generic", "mail", "null", "charge");
    assertThat(operation.run("k", "b")).isEqualTo(new Outcome.KeyReused<>());
    broken.set(false);

    assertThat(operation.run("k", "a")).isEqualTo(new Outcome.Done<>("[]a", false));
    assertThat(operation.run("k", "a")).isEqualTo(new Outcome.Done<>("[]a", true));
    assertThat(calls).containsExactly("mail");
    assertThat(keys).hasSize(3).endsWith(keys.get(1));
    assertThat(keys.get(0)).isNotEqualTo(keys.get(1));
    assertThat(operation.records().unsettled(null, 10).records()).isEmpty();
  }

  @Test
  void deployAddsOneStepAndReordersTwoAndAnotherNodeFinishesInItsOwnTenant() {
    ThreadLocal<String> tenant = ThreadLocal.withInitial(() -> "default");
    var context =
        new ResumeContext() {
          @Override
          public Map<String, String> capture() {
            return Map.of("tenant", tenant.get());
          }

          @Override
          public AutoCloseable restore(Map<String, String> captured) {
            tenant.set(captured.get("tenant"));
            return tenant::remove;
          }
        };
    var link = new Link(nodes.store);
    var old =
        pay(
            nodes.start(
                nodes.builder().store(link.store).set("lease", "600ms").resumeContext(context)),
            (order, attempt) -> {
              attempt.steps().atMostOnce("a", String.class, key -> note("old a"));
              attempt.steps().atMostOnce("b", String.class, key -> note("old b"));
              link.cut();
              return attempt.steps().atMostOnce("c", String.class, key -> note("old c"));
            });
    tenant.set("acme");
    assertThat(old.run("k", "order")).isInstanceOf(Outcome.StoreUnavailable.class);
    tenant.remove();

    var deployed =
        pay(
            nodes.start(nodes.builder().resumeContext(context)),
            (order, attempt) ->
                Stream.of("b", "added", "a", "c")
                    .filter(name -> !name.equals("added") || !attempt.steps().added(name))
                    .map(
                        name ->
                            attempt
                                .steps()
                                .atMostOnce(
                                    name,
                                    String.class,
                                    key ->
                                        note(
                                            String.join(
                                                " ", name, order, attempt.key(), tenant.get()))))
                    .collect(Collectors.joining(", ")));

    Nodes.awaitFinished(deployed, "k");
    assertThat(deployed.run("k", "order"))
        .isEqualTo(new Outcome.Done<>("old b, added order k acme, old a, c order k acme", true));
    assertThat(calls).hasSize(4);
  }

  @Test
  void failingRunHasGrowingPausesAndBoundedTriesAndHoldsUpNoOther() {
    List<Long> tries = new CopyOnWriteArrayList<>();
    var others = new AtomicInteger();
    var operation =
        pay(
                nodes.start(),
                (order, attempt) -> {
                  if (order.equals("poison")) {
                    tries.add(System.nanoTime());
                    failWhileBroken();
                  } else if (!attempt.followsLostRun()) {
                    throw new IOException("once");
                  }
                  return "done " + others.incrementAndGet();
                })
            .with("max-resumes", "3")
            .with("resume-pause", "100ms");
    assertThatThrownBy(() -> operation.run("bad", "poison")).hasMessage("broken");
    for (int i = 0; i < 20; i++) {
      String key = "k" + i;
      assertThatThrownBy(() -> operation.run(key, "fine"))
          .isInstanceOf(CompletionException.class)
          .hasCauseInstanceOf(IOException.class);
    }

    until(() -> others.get() == 20);
    String reference = Nodes.awaitOperator(operation, "bad").reference();
    assertThat(tries).hasSize(4);
    for (int i = 1; i < 4; i++) {
      assertThat(Duration.ofNanos(tries.get(i) - tries.get(i - 1)))
          .isGreaterThan(Duration.ofMillis(45L << i));
    }
    broken.set(false);
    assertThat(operation.records().resume(reference)).isTrue();
    Nodes.awaitFinished(operation, "bad");
    assertThat(operation.records().resume(reference)).isFalse();
  }

  @Test
  void operationThatHangsHoldsUpNoOtherOperation() {
    Semel node = nodes.start(nodes.builder().set("lease", "1h"));
    var hanging = new AtomicInteger();
    ResumableOperation.Work<String, String> work =
        (order, attempt) -> {
          if (!attempt.followsLostRun()) {
            throw new IllegalStateException("once");
          }
          if (order.equals("hang")) {
            hanging.incrementAndGet();
            Wait.on(gate);
          }
          return order;
        };
    var hangs = node.resumable("hangs", String.class, String.class, work);
    var other = pay(node, work);
    IntStream.range(0, 12)
        .forEach(i -> assertThatThrownBy(() -> hangs.run("k" + i, "hang")).hasMessage("once"));
    until(() -> hanging.get() == 8);

    assertThatThrownBy(() -> other.run("k", "a")).hasMessage("once");
    Nodes.awaitFinished(other, "k");
    assertThat(hanging).hasValue(8);
    gate.countDown();
    until(() -> hanging.get() == 12);
  }

  @Test
  void runsThatHangDoNotHoldUpTheRestOfTheirOperation() {
    var hanging = new AtomicInteger();
    var operation =
        pay(
            nodes.start(nodes.builder().set("lease", "3s")),
            (order, attempt) -> {
              if (!attempt.followsLostRun()) {
                throw new IllegalStateException("once");
              }
              hanging.incrementAndGet();
              Wait.on(gate);
              return order;
            });
    IntStream.range(0, 12)
        .forEach(i -> assertThatThrownBy(() -> operation.run("k" + i, "a")).hasMessage("once"));

    assertThat(until(hanging::get, begun -> begun == 12)).isEqualTo(12);
  }

  @Test
  void stepWhoseExceptionWasCaughtThrowsAgainSoThatTheRunKeepsToItsBranch() {
    var operation =
        nodes.byCalls(
            (order, attempt) -> {
              Steps steps = attempt.steps().harmlessOn(NoFunds.class);
              String via;
              try {
                via =
                    steps.atMostOnce(
                        "first",
                        String.class,
                        key -> {
                          if (broken.get()) {
                            throw order.equals("a") ? new NoFunds("down") : new Overdrawn(1);
                          }
                          return note("first");
                        });
              } catch (NoFunds e) {
                via =
                    steps.atMostOnce("second", String.class, key -> note("second"))
                        + " as "
                        + e.getMessage();
              }
              steps.idempotent("settle", key -> failWhileBroken());
              return via;
            });
    assertThatThrownBy(() -> operation.run("1", "a")).hasMessage("broken");
    assertThatThrownBy(() -> operation.run("2", "b")).hasMessage("broken");
    broken.set(false);

    assertThat(operation.run("1", "a")).isEqualTo(new Outcome.Done<>("second as down", false));
    assertThat(operation.run("2", "b")).isInstanceOf(Outcome.Unknown.class);
    assertThat(calls).containsExactly("second", "second");
    assertThat(Nodes.awaitOperator(operation, "2").cause().orElseThrow())
        .contains("'first' threw", "cannot be made again");
  }

  @Test
  void refusalThatIsReturnedIsNotGivenOutUnconfirmedEither() {
    var link = new Link(nodes.store);
    var operation =
        pay(
            nodes.start(link),
            (order, attempt) -> {
              try {
                return attempt
                    .steps()
                    .idempotent(
                        "debit",
                        String.class,
                        key -> {
                          link.cut();
                          throw new NoFunds("");
                        });
              } catch (NoFunds e) {
                return "refused";
              }
            });

    assertThat(operation.run("k", "a")).isInstanceOf(Outcome.StoreUnavailable.class);
  }

  @Test
  void callerDoesNotFailForGoodWhileOperationBelowPlainOneGoesOn() {
    Semel node = nodes.start(nodes.builder().set("max-resumes", "0"));
    var inner =
        node.resumable(
            "inner",
            String.class,
            String.class,
            (order, attempt) -> {
              throw new NoFunds("not listed here");
            });
    Operation<Object> between = node.operation("between", Object.class);
    var outer =
        pay(node, (order, attempt) -> between.run("k", plain -> inner.run("k", order)).toString())
            .failingOn(NoFunds.class);

    assertThat(outer.run("k", "a")).isInstanceOf(Outcome.InProgress.class);
    assertThat(Nodes.awaitOperator(outer, "k").isResumable()).isTrue();
  }

  @Test
  void runDoesNotFinishWhileItsStepIsUnderWay() {
    var operation =
        nodes.byCalls(
            (order, attempt) -> {
              var unused =
                  CompletableFuture.runAsync(
                      () ->
                          attempt
                              .steps()
                              .idempotent(
                                  "slow",
                                  key -> {
                                    note("begun");
                                    Wait.on(gate);
                                  }));
              until(() -> calls.contains("begun"));
              return "timed out";
            });

    assertThat(operation.run("k", "a")).isInstanceOf(Outcome.InProgress.class);
    assertThat(Nodes.awaitOperator(operation, "k").isResumable()).isTrue();
  }

  @Test
  void runIsResumedWhileAnotherPartOfTheSweepFails() {
    var link = new Link(nodes.store);
    link.failEach("lost");
    var operation =
        pay(
            nodes.start(link),
            (order, attempt) -> {
              if (!attempt.followsLostRun()) {
                throw new IllegalStateException("once");
              }
              return order;
            });

    assertThatThrownBy(() -> operation.run("k", "a")).hasMessage("once");
    assertThat(Nodes.awaitFinished(operation, "k").cause()).isEmpty();
  }

  @Test
  void laterTryDoesNotFailForGoodWhileTheOperationOfAnEarlierOneGoesOn() {
    Semel node = nodes.start(nodes.builder().set("max-resumes", "0"));
    var inner =
        node.resumable(
            "inner",
            String.class,
            String.class,
            (order, attempt) -> {
              throw new IllegalStateException("cut");
            });
    var outer =
        pay(
                node,
                (order, attempt) -> {
                  if (attempt.followsLostRun()) {
                    throw new NoFunds("debited by the first try");
                  }
                  return inner.run("k", order).toString();
                })
            .failingOn(NoFunds.class);
    assertThatThrownBy(() -> outer.run("k", "a")).hasMessage("cut");

    assertThat(outer.run("k", "a")).isInstanceOf(Outcome.InProgress.class);
    assertThat(outer.run("k", "a")).isInstanceOf(Outcome.InProgress.class);
  }

  @Test
  void harmlessExceptionIsNotGivenOutUntilTheKeyIsKnownToBeFree() {
    var link = new Link(nodes.store);
    Operation<String> operation =
        nodes
            .start(link)
            .operation("pay", String.class)
            .with("unknown-outcome", "resume")
            .releasingOn(NoFunds.class);

    assertThat(
            operation.run(
                "k",
                attempt -> {
                  link.cut();
                  throw new NoFunds("");
                }))
        .isInstanceOf(Outcome.StoreUnavailable.class);
  }

  @Test
  void listedExceptionEndsTheRunForGoodAndDuplicatesLearnIt() {
    var operation =
        pay(
                nodes.start(),
                (order, attempt) ->
                    attempt
                        .steps()
                        .atMostOnce(
                            "debit",
                            String.class,
                            key -> {
                              note("debit");
                              throw order.equals("a") ? new NoFunds("empty") : new Overdrawn(5);
                            }))
            .failingOn(NoFunds.class);

    for (int i = 0; i < 2; i++) {
      assertThatThrownBy(() -> operation.run("1", "a"))
          .isExactlyInstanceOf(NoFunds.class)
          .hasMessage("empty");
    }
    assertThatThrownBy(() -> operation.run("2", "b")).isInstanceOf(Overdrawn.class);
    assertThatThrownBy(() -> operation.run("2", "b"))
        .isExactlyInstanceOf(Overdrawn.class)
        .hasMessage("short of 5");
    assertThat(operation.records().erase(operation.records().reference("2"))).isTrue();
    assertThatThrownBy(() -> operation.run("2", "b")).isInstanceOf(RunFailedException.class);
    assertThat(operation.records().erase(operation.records().reference("1"))).isTrue();
    assertThatThrownBy(() -> operation.run("1", "a"))
        .isExactlyInstanceOf(NoFunds.class)
        .hasMessage(null);
    assertThat(calls).hasSize(2);
    assertThat(operation.records().unsettled(null, 10).records()).isEmpty();
  }

  @Test
  void refusalThatTheStoreHasNotConfirmedIsNotGivenOut() {
    var link = new Link(nodes.store);
    var refusing =
        pay(
                nodes.start(link),
                (order, attempt) -> {
                  link.cut();
                  throw new NoFunds("empty");
                })
            .failingOn(NoFunds.class);

    assertThat(refusing.run("k", "a")).isInstanceOf(Outcome.StoreUnavailable.class);
    var other = pay(nodes.start(), this::chargeAndMail);
    Nodes.awaitFinished(other, "k");
    assertThat(calls).containsExactly("charge a", "mail");
  }

  @Test
  void exceptionFromAtMostOnceIsDoubtEvenIfCaughtUntilAnOperatorSettlesIt() {
    var operation =
        pay(
            nodes.start(),
            (order, attempt) -> {
              long id;
              try {
                id =
                    attempt
                        .steps()
                        .atMostOnce(
                            "<b>mail</b>",
                            Long.class,
                            key -> {
                              note("mail " + order);
                              failWhileBroken();
                              return 1L;
                            });
              } catch (IllegalStateException swallowed) {
                id = 0;
              }
              long sent = id;
              return attempt
                  .steps()
                  .idempotent("after", String.class, key -> note("after " + order + sent));
            });
    for (String key : List.of("sent", "unsent", "sent")) {
      assertThat(operation.run(key, key))
          .isEqualTo(new Outcome.Unknown<>(operation.records().reference(key)));
    }
    broken.set(false);
    RecordStatus sent = Nodes.awaitOperator(operation, "sent");
    assertThat(sent.cause().orElseThrow()).contains("the step '<b>mail</b>' began");
    OperationRecords<String> records = operation.records();

    assertThat(records.resolveStep(sent.reference(), "after", "1")).isFalse();
    assertThatThrownBy(() -> records.resolveStep(sent.reference(), "<b>mail</b>", "7 8"))
        .hasMessageContaining("is not JSON");
    assertThat(records.resolveStep(sent.reference(), "<b>mail</b>", "\"mistyped\"")).isTrue();
    until(() -> records.resolveStep(sent.reference(), "<b>mail</b>", " 7 "));
    assertThat(records.forgetStep(records.reference("unsent"), "<b>mail</b>")).isTrue();

    Nodes.awaitFinished(operation, "sent");
    Nodes.awaitFinished(operation, "unsent");
    assertThat(calls)
        .containsExactlyInAnyOrder(
            "mail sent", "mail unsent", "after sent7", "mail unsent", "after unsent1");
  }

  @Test
  void stepInDoubtThatDeployHasRemovedStillStopsTheRun() {
    var old =
        nodes.byCalls(
            (order, attempt) ->
                attempt
                    .steps()
                    .atMostOnce(
                        "mail",
                        String.class,
                        key -> {
                          throw new IllegalStateException("cut");
                        }));
    assertThatThrownBy(() -> old.run("k", "a")).hasMessage("cut");

    assertThat(nodes.byCalls((order, attempt) -> "done").run("k", "a"))
        .isInstanceOf(Outcome.Unknown.class);
  }

  @Test
  void harmlessExceptionLetsAtMostOnceRunAgain() {
    var operation =
        nodes.byCalls(
            (order, attempt) ->
                attempt
                    .steps()
                    .harmlessOn(RuntimeException.class)
                    .atMostOnce(
                        "mail",
                        String.class,
                        key -> {
                          note("try");
                          failWhileBroken();
                          return "sent";
                        }));
    assertThatThrownBy(() -> operation.run("k", "a")).hasMessage("broken");
    broken.set(false);

    assertThat(operation.run("k", "a")).isEqualTo(new Outcome.Done<>("sent", false));
    assertThat(calls).hasSize(2);
  }

  @Test
  void checkIsAskedUntilItKnows() {
    Deque<Callable<StepFinding<String>>> answers =
        new ConcurrentLinkedDeque<>(
            List.<Callable<StepFinding<String>>>of(
                StepFinding::unknown,
                () -> {
                  throw new IOException("down");
                },
                StepFinding::notDone,
                () -> StepFinding.done("found")));
    var operation =
        pay(
            nodes.start(),
            (order, attempt) ->
                attempt
                    .steps()
                    .atMostOnce(
                        "mail",
                        String.class,
                        key -> {
                          note(key);
                          throw new IllegalStateException("cut");
                        },
                        key -> {
                          note(key);
                          return answers.remove().call();
                        }));
    assertThatThrownBy(() -> operation.run("k", "a")).hasMessage("cut");

    Nodes.awaitFinished(operation, "k");
    assertThat(operation.run("k", "a")).isEqualTo(new Outcome.Done<>("found", true));
    assertThat(calls).hasSize(6).containsOnly(calls.get(0));
  }

  /** The writes are the charge's mark and its result, the mail's mark, and the mail's result. */
  @ParameterizedTest
  @CsvSource({"0,true", "0,false", "1,true", "1,false", "2,true", "2,false", "3,true", "3,false"})
  void unconfirmedWriteStopsTheRunAndNeedsNoPerson(int write, boolean lands) {
    var link = new Link(nodes.store);
    var operation =
        pay(nodes.start(link), this::chargeAndMail).with("max-resumes", "0").with("lease", "30s");
    link.fail("appendStep", write, lands);

    assertThat(operation.run("k", "a")).isInstanceOf(Outcome.StoreUnavailable.class);
    assertThat(calls).hasSize((write + 1) / 2);
    assertThat(operation.run("k", "a")).isEqualTo(new Outcome.Done<>("charge a", false));
    assertThat(calls).containsExactly("charge a", "mail");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void ownerThatWakesTakesNoFurtherStep(boolean successorHasFinished) {
    var link = new Link(nodes.store);
    var wake = new CountDownLatch(1);
    var frozen =
        pay(
            nodes.start(link),
            (order, attempt) -> {
              attempt.steps().idempotent("first", key -> note("first"));
              link.cut();
              Wait.on(wake);
              link.mend();
              return attempt.steps().atMostOnce("mail", String.class, key -> note("frozen mail"));
            });
    CompletableFuture<Outcome<String>> woken =
        CompletableFuture.supplyAsync(() -> frozen.run("k", "a"));
    var successor =
        pay(
            nodes.start(),
            (order, attempt) -> {
              attempt.steps().idempotent("first", key -> note("first again"));
              note("resumed");
              Wait.on(gate);
              return attempt.steps().atMostOnce("mail", String.class, key -> note("mail"));
            });
    until(() -> calls.contains("resumed"));
    if (successorHasFinished) {
      gate.countDown();
      Nodes.awaitFinished(successor, "k");
    }
    wake.countDown();

    assertThat(woken.join()).isInstanceOf(Outcome.InProgress.class);
    gate.countDown();
    Nodes.awaitFinished(successor, "k");
    assertThat(calls).containsExactly("first", "resumed", "mail");
  }

  @Test
  void nodeThatShutsDownHandsItsRunsOnWithoutTheirLease() {
    Semel leaving = nodes.start(nodes.builder().set("lease", "1h"));
    var first =
        pay(
            leaving,
            (order, attempt) -> {
              attempt.steps().idempotent("charge", String.class, key -> note("charge " + order));
              note("waiting");
              Wait.on(gate);
              return attempt.steps().atMostOnce("mail", String.class, key -> note("late mail"));
            });
    CompletableFuture<Outcome<String>> left =
        CompletableFuture.supplyAsync(() -> first.run("k", "a"));
    until(() -> calls.contains("waiting"));
    leaving.close();

    Nodes.awaitFinished(pay(nodes.start(), this::chargeAndMail), "k");
    gate.countDown();
    assertThat(left.join()).isInstanceOf(Outcome.InProgress.class);
    assertThat(calls).containsExactly("charge a", "waiting", "mail");
  }

  @Test
  void keyIsFreedOnlyBeforeTheFirstStepOrByAnOperatorAndThenHasNoSteps() {
    Operation<String> operation =
        nodes
            .start()
            .operation("pay", String.class)
            .with("unknown-outcome", "resume")
            .releasingOn(IllegalStateException.class);
    assertThatThrownBy(
            () ->
                operation.run(
                    "k",
                    1,
                    attempt -> {
                      failWhileBroken();
                      return "";
                    }))
        .hasMessage("broken");
    assertThatThrownBy(
            () ->
                operation.run(
                    "k",
                    2,
                    attempt -> {
                      chargeAndMail("2", attempt);
                      attempt.release();
                      failWhileBroken();
                      return "";
                    }))
        .hasMessage("broken");

    assertThat(operation.run("k", 3, attempt -> chargeAndMail("3", attempt)))
        .isEqualTo(new Outcome.KeyReused<>());
    assertThat(operation.forget("k")).isTrue();
    assertThat(operation.run("k", 3, attempt -> chargeAndMail("3", attempt)))
        .isEqualTo(new Outcome.Done<>("charge 3", false));
  }

  @Test
  void onlyRunThatWasClaimedUnderResumeIsResumedAndNothingElseRerunsIt() {
    Operation<String> plain = nodes.start().operation("pay", String.class);
    Operation<String> resuming = plain.with("unknown-outcome", "resume");
    Operation.Work<String, RuntimeException> failing =
        attempt -> {
          note("run");
          throw new IllegalStateException("cut");
        };
    assertThatThrownBy(() -> plain.run("older", failing)).hasMessage("cut");
    assertThatThrownBy(() -> resuming.run("newer", failing)).hasMessage("cut");

    assertThat(resuming.run("older", failing)).isInstanceOf(Outcome.Unknown.class);
    assertThat(plain.with("unknown-outcome", "rerun").run("newer", failing))
        .isInstanceOf(Outcome.Unknown.class);
    assertThat(calls).hasSize(2);
    assertThatThrownBy(() -> plain.run("other", attempt -> chargeAndMail("", attempt)))
        .hasMessageContaining("unknown-outcome=resume");
  }

  @Test
  void runThatOutlivesTheRecordOfItsOperationDoesNotCallItAgain() {
    Semel node = nodes.start();
    var inner = pay(node, this::chargeAndMail).with("retention", "300ms");
    Operation<String> outer =
        node.operation("order", String.class).with("unknown-outcome", "resume");
    Operation.Work<String, RuntimeException> order =
        attempt -> {
          Outcome<String> paid = inner.run("k", "a");
          failWhileBroken();
          return paid.toString();
        };
    assertThatThrownBy(() -> outer.run("k", order)).hasMessage("broken");
    until(() -> inner.records().find(inner.records().reference("k")).isEmpty());
    broken.set(false);

    assertThat(outer.run("k", order))
        .isEqualTo(new Outcome.Unknown<>(outer.records().reference("k")));
    assertThat(calls).containsExactly("charge a", "mail");
  }

  @Test
  void nodeResumesOnlyTheOperationsThatItHas() {
    var link = new Link(nodes.store);
    var unused =
        pay(
                nodes.start(link),
                (order, attempt) -> {
                  link.cut();
                  return order;
                })
            .run("k", "a");
    Semel stranger = nodes.start();
    var other =
        stranger.resumable(
            "other",
            String.class,
            String.class,
            (order, attempt) -> {
              note("other " + order);
              if (!attempt.followsLostRun()) {
                throw new IllegalStateException();
              }
              return order;
            });
    OperationRecords<String> listed = stranger.operation("pay", String.class).records();
    until(() -> listed.unsettled(null, 1).records().size() == 1);
    assertThatThrownBy(() -> other.run("k", "b")).isInstanceOf(IllegalStateException.class);
    Nodes.awaitFinished(other, "k");

    assertThat(listed.unsettled(null, 1).records())
        .singleElement()
        .matches(RecordStatus::resumesByItself);
    Nodes.awaitFinished(pay(nodes.start(), this::chargeAndMail), "k");
    assertThat(calls).containsExactly("other b", "other b", "charge a", "mail");
  }

  @Test
  void argumentsAndResultsAreEncrypted() {
    String key = Base64.getEncoder().encodeToString(new byte[32]);
    var operation =
        pay(
            nodes.start(nodes.builder().set("encryption-keys", key).set("max-resumes", "0")),
            (card, attempt) -> {
              String token =
                  attempt.steps().idempotent("charge", String.class, step -> "token of " + card);
              failWhileBroken();
              return token;
            });
    assertThatThrownBy(() -> operation.run("secret key", "secret card")).hasMessage("broken");

    var id = new RecordId(nodes.namespace, operation.records().reference("secret key"));
    List<byte[]> stored = new ArrayList<>(nodes.store.steps(id).join().values());
    stored.add(nodes.store.find(id).join().orElseThrow().data());
    assertThat(stored)
        .hasSize(3)
        .noneMatch(bytes -> new String(bytes, ISO_8859_1).contains("secret"));
    broken.set(false);
    assertThat(operation.run("secret key", "secret card"))
        .isEqualTo(new Outcome.Done<>("token of secret card", false));
  }

  @Test
  void listenerHearsOfStepsAndResumes() {
    var listener =
        new Listener() {
          @Override
          public void runResumed(String route, String reference, boolean inBackground) {
            note(route + " resumed " + inBackground);
          }

          @Override
          public void stepEnded(
              String route, String reference, String step, Steps.Ending ending, Duration took) {
            note(step + " " + ending);
          }
        };
    var operation =
        pay(
            nodes.start(nodes.builder().listener(listener)),
            (order, attempt) -> {
              attempt.steps().idempotent("a", key -> {});
              attempt
                  .steps()
                  .idempotent(
                      "b",
                      key -> {
                        if (!attempt.followsLostRun()) {
                          throw new IllegalStateException("once");
                        }
                      });
              attempt.steps().atMostOnce("c", key -> failWhileBroken());
              return "";
            });
    assertThatThrownBy(() -> operation.run("k", "a")).hasMessage("once");

    Nodes.awaitOperator(operation, "k");
    assertThat(calls)
        .containsExactly(
            "a RAN", "b FAILED", "pay resumed true", "a SKIPPED", "b RAN", "c IN_DOUBT");
  }
}
