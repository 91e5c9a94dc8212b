package dev.semel.internal.steps;

import dev.semel.Steps;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.json.Mappers;
import dev.semel.internal.record.Keys;
import dev.semel.internal.settings.Settings;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The steps of an attempt with no store behind it. Each simply runs, under the usual rules on names
 * and results, so that a test fails where a real run would.
 */
public final class DirectSteps implements StepCalls.Runner {
  private static final Mappers STANDARD = Mappers.of(null, List.of());

  private final StepNames names = new StepNames();
  private final Undos undos = new Undos(names);
  private final StepResults results;
  private final String derivedKey;
  private final Database database;

  /** Gives an {@code inTransaction} step its connection. */
  public interface Database {
    /** Has a connection that throws when it is used, for work that does not need one. */
    Database NONE =
        lending(
            (Connection)
                Proxy.newProxyInstance(
                    DirectSteps.class.getClassLoader(),
                    new Class<?>[] {Connection.class},
                    (proxy, method, arguments) -> {
                      throw new IllegalStateException(
                          "This attempt is a stand-in, and was given no connection");
                    }));

    @Nullable Object run(Steps.Work<Connection, ?, ?> work) throws Exception;

    static Database lending(Connection connection) {
      return work -> work.run(connection);
    }
  }

  private DirectSteps(String derivedKey, Database database, Mappers mappers) {
    results = new StepResults(mappers, Settings.MAX_RESPONSE.initial());
    this.derivedKey = derivedKey;
    this.database = database;
  }

  public static Steps of(String derivedKey, Database database) {
    return of(derivedKey, database, STANDARD);
  }

  public static Steps of(String derivedKey, Database database, Mappers mappers) {
    return new StepCalls(new DirectSteps(derivedKey, database, mappers));
  }

  /** Runs the undos that have been registered with such steps. */
  public static CompletableFuture<?> undo(Steps steps) {
    return ((StepCalls) steps).runner().undos().run();
  }

  @Override
  public Undos undos() {
    return undos;
  }

  @Override
  public Retrace retrace() {
    return new Retrace();
  }

  @Override
  @SuppressWarnings({"unchecked", "NullAway"}) // The database returns what the work did.
  public <T extends @Nullable Object> T transact(Step step, Steps.Work<Connection, T, ?> work)
      throws Exception {
    return (T)
        take(
            step,
            () -> database.run(connection -> results.keep(step, work.run(connection)).copy()));
  }

  @Override
  @SuppressWarnings({"unchecked", "NullAway"}) // The copy was read as the step's type.
  public <T extends @Nullable Object> T call(
      Step step, Steps.Work<String, T, ?> work, Steps.@Nullable Check<T> check) throws Exception {
    return (T)
        take(step, () -> results.keep(step, work.run(Keys.ofStep(derivedKey, step.name()))).copy());
  }

  @Override
  public CompletableFuture<@Nullable Object> start(Step step, StagedStep staged) {
    results.requireStorable(step);
    names.enter(step.name());
    return Stages.start(() -> staged.work().apply(Keys.ofStep(derivedKey, step.name())))
        .<@Nullable Object>thenApply(result -> results.keep(step, result).copy())
        .whenComplete((result, failure) -> names.leave(failure == null));
  }

  private <T extends @Nullable Object> T take(Step step, Callable<T> work) throws Exception {
    results.requireStorable(step);
    names.enter(step.name());
    boolean done = false;
    try {
      T result = work.call();
      done = true;
      return result;
    } finally {
      names.leave(done);
    }
  }
}
