package dev.semel.sql.internal;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.semel.internal.transaction.SqlStates;
import dev.semel.sql.internal.Batch.Leaves;
import dev.semel.store.Lease;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets claims, steps and completions share their round trips and commits. An idle node sends a call
 * at once. Those that arrive while it is under way leave together as the next batch.
 *
 * <p>A batch settles only the usual cases. Any other member, and every member of a batch that the
 * server has refused, is then sent by itself, so one bad record does not fail its neighbours.
 */
final class GroupCommit {
  private static final Logger log = LoggerFactory.getLogger(GroupCommit.class);

  /** A trip that takes longer may be stuck, and no longer holds up the next. */
  private static final long PATIENCE = MILLISECONDS.toNanos(10);

  private static final Executor AFTER_PATIENCE =
      CompletableFuture.delayedExecutor(PATIENCE / 2, NANOSECONDS, Runnable::run);

  private final Object lock = new Object();
  private final WaitingCalls waiting;
  private final List<Line> lines;
  private final Dialect dialect;
  private final LeasedRows rows;
  private final RunRows runs;
  private final StepRows steps;
  private final Workers workers;
  private final String name;

  private boolean willLookAgain;

  GroupCommit(Dialect dialect, Workers workers, String name) {
    this.dialect = dialect;
    this.workers = workers;
    this.name = name;
    rows = dialect.leasedRows();
    runs = dialect.runRows();
    steps = dialect.stepRows();
    waiting = new WaitingCalls(rows.writesBatchAtOnce());
    lines = waiting.queues().stream().map(Line::new).toList();
  }

  CompletableFuture<StoredRecord> claim(Lease lease, boolean resumable, byte[] data) {
    Workers.SqlCall<StoredRecord> alone =
        ReadOnlyRecovery.orReplay(
            dialect,
            lease.id(),
            connection ->
                resumable
                    ? runs.claimResumable(connection, lease, data)
                    : rows.claim(connection, lease, data));
    return resumable && !rows.writesBatchAtOnce()
        ? workers.submit(alone)
        : send(
            lease,
            data,
            alone,
            member -> new Batch.Claim(member, resumable ? Leaves.RUN_WITH_STEPS : Leaves.RUN));
  }

  CompletableFuture<StoredRecord> create(Lease lease, byte[] data) {
    Workers.SqlCall<StoredRecord> alone =
        connection ->
            rows.complete(connection, lease, data)
                ? new StoredRecord(StoredRecord.State.COMPLETED, lease.owner(), data)
                : rows.find(connection, lease.id())
                    .orElseThrow(
                        () ->
                            new StoreException(
                                StoreException.Kind.REFUSED, "the record has just expired"));
    return send(lease, data, alone, member -> new Batch.Claim(member, Leaves.COMPLETED_RECORD));
  }

  CompletableFuture<Boolean> appendStep(Lease lease, int number, byte[] data) {
    Workers.SqlCall<Boolean> alone = connection -> steps.append(connection, lease, number, data);
    return rows.writesBatchAtOnce()
        ? send(lease, data, alone, member -> new Batch.Step(member, number))
        : workers.submit(alone);
  }

  CompletableFuture<Boolean> complete(Lease lease, byte[] data) {
    return send(
        lease,
        data,
        connection -> rows.complete(connection, lease, data),
        WaitingCalls.Completion::new);
  }

  private <T> CompletableFuture<T> send(
      Lease lease,
      byte[] data,
      Workers.SqlCall<T> alone,
      Function<Member<T>, WaitingCalls.Call> kind) {
    if (data.length > Batch.LARGEST_DATA) {
      return workers.submit(alone);
    }
    var member = new Member<>(lease, data, alone, new Answer<>(name));
    WaitingCalls.Call call = kind.apply(member);
    change(() -> waiting.add(call));
    var unused =
        member.answer.whenComplete((result, failure) -> change(() -> waiting.remove(call)));
    return member.answer;
  }

  /** Makes a change under the lock, and then starts the trips that are due. */
  private void change(Runnable change) {
    List<Trip> due = new ArrayList<>(0);
    synchronized (lock) {
      change.run();
      for (Line line : lines) {
        if (line.boarding || line.ready.isEmpty()) {
          continue;
        }
        if (line.hasRoom()) {
          line.boarding = true;
          due.add(new Trip(line));
        } else if (!willLookAgain) {
          willLookAgain = true;
          AFTER_PATIENCE.execute(() -> change(() -> willLookAgain = false));
        }
      }
    }
    for (Trip trip : due) {
      var unused = workers.submit(trip).whenComplete((done, failure) -> trip.end(failure));
    }
  }

  private <T> void sendAlone(Member<T> member) {
    if (member.answer.isDone()) {
      return;
    }
    CompletableFuture<T> alone = workers.submit(member.alone);
    var unused =
        alone.whenComplete(
            (result, failure) -> {
              if (failure == null) {
                member.settle(result);
                member.deliver();
              } else {
                member.fail(failure);
              }
            });
    var unusedToo = member.answer.whenComplete((result, failure) -> alone.cancel(false));
  }

  /** A queue of calls, and the trips that serve it. */
  private static final class Line {
    final Queue<WaitingCalls.Call> ready;
    final List<Trip> underWay = new ArrayList<>();

    /** Whether a trip waits for its connection. It takes all that have come by then. */
    boolean boarding;

    Line(Queue<WaitingCalls.Call> ready) {
      this.ready = ready;
    }

    /**
     * A second trip may leave once it would be as full as the first, which keeps a distant server
     * busy. More would only make each batch smaller.
     */
    boolean hasRoom() {
      if (underWay.isEmpty()) {
        return true;
      }
      Trip last = underWay.get(underWay.size() - 1);
      return (underWay.size() == 1 && ready.size() >= last.size)
          || System.nanoTime() - last.leftAt > PATIENCE;
    }
  }

  /** One use of a connection. A worker runs it a second time if the connection breaks. */
  private final class Trip implements Workers.SqlCall<Boolean> {
    private final Line line;
    private @Nullable Batch batch;
    private long leftAt;
    private int size;

    Trip(Line line) {
      this.line = line;
    }

    @Override
    public Boolean on(Connection connection) throws SQLException {
      boolean isRepeat = batch != null;
      Batch sent = board();
      List<Member<?>> members = sent.members();
      if (members.size() == 1) {
        runAlone(connection, members.get(0), isRepeat);
      } else if (!members.isEmpty()) {
        if (isRepeat) {
          members.forEach(Member::doubt);
        }
        send(connection, sent);
      }
      return true;
    }

    /** A member that meets a lock waits for it apart from the trips. */
    private void runAlone(Connection connection, Member<?> member, boolean isRepeat)
        throws SQLException {
      try {
        member.runAlone(connection);
      } catch (SQLException e) {
        if (!dialect.isLockTimeout(e)) {
          throw e;
        }
        if (isRepeat) {
          member.doubt();
        }
        Workers.rollBack(connection);
      }
    }

    private void send(Connection connection, Batch sent) throws SQLException {
      try {
        rows.write(connection, sent);
      } catch (SQLException e) {
        if (SqlStates.isDisconnect(e)) {
          throw e;
        }
        log.debug("A batch was refused, so each of its calls is sent by itself", e);
        Workers.rollBack(connection);
      } catch (RuntimeException e) {
        log.debug("A batch has failed, so each of its calls is sent by itself", e);
        sent.members().forEach(Member::doubt);
        Workers.rollBack(connection);
      }
    }

    private Batch board() {
      if (batch == null) {
        change(
            () -> {
              batch = waiting.take(line.ready);
              size = batch.claims().size() + batch.steps().size() + batch.completions().size();
              leftAt = System.nanoTime();
              line.underWay.add(this);
              line.boarding = false;
            });
      }
      return requireNonNull(batch);
    }

    /** If no connection could be had, the calls that waited for it fail with the reason. */
    void end(@Nullable Throwable failure) {
      List<Member<?>> members = board().members();
      change(() -> line.underWay.remove(this));
      for (Member<?> member : members) {
        if (failure != null) {
          member.fail(failure);
        } else if (!member.deliver()) {
          sendAlone(member);
        }
      }
    }
  }
}
