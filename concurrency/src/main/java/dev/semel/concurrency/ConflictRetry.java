package dev.semel.concurrency;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import dev.semel.internal.transaction.SqlStates;
import dev.semel.internal.transaction.Transactions;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Runs work again when it loses a race: on a {@link ConflictException}, a serialization failure or
 * a deadlock, or on MySQL a lock timeout, as the exception or among its causes. The work must read
 * again, and must do nothing outside its transaction. A failed {@code If-Match} is never retried,
 * as only its client can read again. Safe to share between threads.
 */
public final class ConflictRetry {
  private final LongAdder tries = new LongAdder();
  private final LongAdder conflicts = new LongAdder();
  private final List<Class<? extends Throwable>> alsoOn;
  private final RetryPolicy<Object> policy;

  private ConflictRetry(Builder options) {
    alsoOn = List.copyOf(options.alsoOn);
    policy =
        RetryPolicy.builder()
            .handleIf(this::isConflict)
            .withMaxAttempts(options.maxTries)
            .withBackoff(options.firstPause, options.longestPause)
            .withJitter(0.5)
            .onFailedAttempt(failed -> conflicts.increment())
            .build();
  }

  /** Starts with 5 tries, and pauses that double from 10 ms up to 500 ms, give or take half. */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * Runs each try in a new transaction.
   *
   * @throws ConflictException if the last try conflicts too
   */
  public <T> T inTransaction(DataSource dataSource, SqlWork<T> work) throws SQLException {
    try {
      return call(() -> Transactions.runAlone(dataSource, work::run, () -> {}));
    } catch (SQLException e) {
      if (isConflict(e)) {
        throw new ConflictException(e);
      }
      throw e;
    }
  }

  /**
   * Retries work that begins and ends a transaction of its own.
   *
   * @throws E whatever the last try throws, also if this thread is interrupted in a pause
   */
  @SuppressWarnings("unchecked") // The work throws nothing checked but E.
  public <T, E extends Throwable> T call(Task<T, E> work) throws E {
    var last = new AtomicReference<Throwable>();
    try {
      return Failsafe.with(policy)
          .get(
              () -> {
                tries.increment();
                try {
                  return work.run();
                } catch (Throwable e) {
                  last.set(e);
                  throw e;
                }
              });
    } catch (FailsafeException wrapper) {
      throw (E) requireNonNullElse(last.get(), wrapper);
    }
  }

  /** How many tries there have been, first ones too. */
  public long tries() {
    return tries.sum();
  }

  /** How many of them conflicted. Above 5 to 10%, a lock or another data layout serves better. */
  public long conflicts() {
    return conflicts.sum();
  }

  private boolean isConflict(@Nullable Throwable failure) {
    return failure != null
        && (SqlStates.isConflict(failure)
            || SqlStates.causes(failure)
                .anyMatch(
                    cause ->
                        cause instanceof ConflictException
                            || alsoOn.stream().anyMatch(type -> type.isInstance(cause))));
  }

  /** The options of a retry. A bad value throws {@link IllegalArgumentException}. */
  public static final class Builder {
    private final List<Class<? extends Throwable>> alsoOn = new ArrayList<>();
    private int maxTries = 5;
    private Duration firstPause = Duration.ofMillis(10);
    private Duration longestPause = Duration.ofMillis(500);

    private Builder() {}

    /** How often to try in all. */
    public Builder maxTries(int tries) {
      if (tries < 1) {
        throw new IllegalArgumentException("maxTries must be 1 or more, not " + tries);
      }
      maxTries = tries;
      return this;
    }

    /** The first pause, and the longest that it doubles to. */
    public Builder backoff(Duration first, Duration longest) {
      if (first.toMillis() < 1 || first.compareTo(longest) >= 0) {
        throw new IllegalArgumentException(
            "The first pause must be 1ms or more, and shorter than the longest");
      }
      firstPause = first;
      longestPause = longest;
      return this;
    }

    /** One more exception that means a conflict, such as that of an ORM. */
    public Builder alsoOn(Class<? extends Throwable> type) {
      alsoOn.add(requireNonNull(type));
      return this;
    }

    /** Makes the retry, with its counts at zero. */
    public ConflictRetry build() {
      return new ConflictRetry(this);
    }
  }
}
