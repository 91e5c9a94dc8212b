package dev.semel.webflux;

import dev.semel.Attempt;
import dev.semel.ResumeContext;
import dev.semel.spring.RunOnce;
import dev.semel.spring.reactive.ReactiveSteps;
import io.micrometer.context.ContextRegistry;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.slf4j.MDC;
import reactor.core.publisher.Mono;

/** Operations that return a Mono. */
class Billing {
  record Receipt(String run, List<Integer> amounts) {}

  @Retention(RetentionPolicy.RUNTIME)
  @interface Audited {
    String value();
  }

  /** Stands inside Semel's advice, and needs Spring to bind its argument. */
  @Aspect
  static class Audit {
    final List<String> seen = new CopyOnWriteArrayList<>();

    @Around("@annotation(audited)")
    Object around(ProceedingJoinPoint call, Audited audited) throws Throwable {
      seen.add(audited.value() + " " + call.getArgs()[0]);
      return call.proceed();
    }
  }

  private final App.Runs runs;

  Billing(App.Runs runs) {
    this.runs = runs;
  }

  /** The tenant lives in the Reactor context, and on each thread in the MDC. */
  static ResumeContext tenantContext() {
    ContextRegistry.getInstance()
        .<String>registerThreadLocalAccessor(
            "tenant",
            () -> MDC.get("tenant"),
            tenant -> MDC.put("tenant", tenant),
            () -> MDC.remove("tenant"));
    return new ResumeContext() {
      @Override
      public Map<String, String> capture() {
        return Collections.singletonMap("tenant", MDC.get("tenant"));
      }

      @Override
      public AutoCloseable restore(Map<String, String> captured) {
        return MDC.putCloseable("tenant", captured.getOrDefault("tenant", "none"));
      }
    };
  }

  @Audited("charge")
  @RunOnce(name = "charge", key = "#id", payload = "#amount", releaseOn = IOException.class)
  public Mono<Receipt> charge(String id, int amount, Mono<?> first) {
    String run = runs.next();
    return first.then(Mono.just(new Receipt(run, List.of(amount))));
  }

  @RunOnce(name = "notify", key = "#id")
  public Mono<Void> notify(String id) {
    return Mono.fromRunnable(runs::next);
  }

  @RunOnce(name = "transfer", key = "#id", unknownOutcome = "resume", resumePause = "10ms")
  public Mono<String> transfer(String id, Attempt attempt) {
    return steps(id, attempt);
  }

  /** No node gets round to resuming it, so a call must. */
  @RunOnce(
      name = "late-transfer",
      key = "#id",
      payload = "#id",
      unknownOutcome = "resume",
      resumePause = "1h")
  public Mono<String> lateTransfer(String id, String note, Attempt attempt) {
    return steps("open", attempt).map(result -> result + ", " + note);
  }

  /** The first try fails between the steps. */
  private Mono<String> steps(String gate, Attempt attempt) {
    ReactiveSteps steps = ReactiveSteps.of(attempt);
    return steps
        .idempotent("charge", String.class, key -> Mono.just(runs.next()))
        .delayUntil(
            charge ->
                attempt.followsLostRun() ? runs.gate(gate) : Mono.error(new Orders.Declined()))
        .delayUntil(charge -> steps.atMostOnce("mail", key -> Mono.just(runs.next())))
        .flatMap(
            charge ->
                Mono.deferContextual(
                    context ->
                        Mono.just(charge + " for " + context.getOrDefault("tenant", "nobody"))));
  }
}
