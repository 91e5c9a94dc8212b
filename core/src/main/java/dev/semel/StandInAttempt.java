package dev.semel;

import dev.semel.internal.delivery.Stages;
import dev.semel.internal.record.Keys;
import dev.semel.internal.steps.DirectSteps;
import dev.semel.store.RecordId;
import java.sql.Connection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An attempt with no store behind it, for a test that calls a handler directly. */
public final class StandInAttempt implements Attempt {
  private final String key;
  private final boolean followsLostRun;
  private final @Nullable Connection connection;
  private final Steps steps;
  private volatile boolean released;
  private volatile boolean declaredUnknown;

  private StandInAttempt(String key, boolean followsLostRun, @Nullable Connection connection) {
    this.key = key;
    this.followsLostRun = followsLostRun;
    this.connection = connection;
    steps =
        DirectSteps.of(
            derivedKey(),
            connection == null
                ? DirectSteps.Database.NONE
                : DirectSteps.Database.lending(connection));
  }

  /** A first run under this key, with no connection. Equal keys have equal derived keys. */
  public static StandInAttempt of(String key) {
    return new StandInAttempt(key, false, null);
  }

  /** A copy that {@linkplain #followsLostRun follows a lost run}. */
  public StandInAttempt afterLostRun() {
    return new StandInAttempt(key, true, connection);
  }

  /** A copy that lends this connection. */
  public StandInAttempt withConnection(Connection connection) {
    return new StandInAttempt(key, followsLostRun, connection);
  }

  /** Whether the handler has called {@link #release}. */
  public boolean isReleased() {
    return released;
  }

  /** Whether the handler has called {@link #declareUnknown}. */
  public boolean isDeclaredUnknown() {
    return declaredUnknown;
  }

  @Override
  public String key() {
    return key;
  }

  @Override
  public String derivedKey() {
    return Keys.derived(id(), 0);
  }

  @Override
  public String reference() {
    return id().reference();
  }

  @Override
  public boolean followsLostRun() {
    return followsLostRun;
  }

  @Override
  public void release() {
    released = true;
  }

  @Override
  public Connection connection() {
    if (connection == null) {
      throw new IllegalStateException("This attempt is a stand-in, and was given no connection");
    }
    return connection;
  }

  @Override
  public void declareUnknown() {
    declaredUnknown = true;
  }

  /**
   * Each step simply runs, and gives the copy of its result that a real run would store. An {@code
   * inTransaction} step gets this attempt's connection as it is.
   */
  @Override
  public Steps steps() {
    return steps;
  }

  /**
   * Runs the undos that the handler has registered, as a real run does when it ends with a {@code
   * failOn} exception.
   */
  public void undo() {
    var unused = Stages.result(DirectSteps.undo(steps));
  }

  private RecordId id() {
    return Keys.id("stand-in", List.of(), List.of(key));
  }
}
