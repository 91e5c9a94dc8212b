package dev.semel.internal.steps;

import dev.semel.Steps;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.record.Keys;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The steps of an attempt with no store behind it. Each simply runs, under the usual rules on
 * names.
 */
public final class DirectSteps implements StepCalls.Runner {
  private final StepNames names = new StepNames();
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

  private DirectSteps(String derivedKey, Database database) {
    this.derivedKey = derivedKey;
    this.database = database;
  }

  public static Steps of(String derivedKey, Database database) {
    return new StepCalls(new DirectSteps(derivedKey, database));
  }

  @Override
  @SuppressWarnings({"unchecked", "NullAway"}) // The database returns what the work did.
  public <T extends @Nullable Object> T transact(Step step, Steps.Work<Connection, T, ?> work)
      throws Exception {
    return (T) take(step, () -> database.run(work));
  }

  @Override
  public <T extends @Nullable Object> T call(
      Step step, Steps.Work<String, T, ?> work, Steps.@Nullable Check<T> check) throws Exception {
    return take(step, () -> work.run(Keys.ofStep(derivedKey, step.name())));
  }

  @Override
  public CompletableFuture<@Nullable Object> start(Step step, StagedStep staged) {
    names.enter(step.name());
    return Stages.start(() -> staged.work().apply(Keys.ofStep(derivedKey, step.name())))
        .whenComplete((result, failure) -> names.leave(failure == null));
  }

  private <T extends @Nullable Object> T take(Step step, Callable<T> work) throws Exception {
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
