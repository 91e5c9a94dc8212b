package dev.semel.rest.internal;

import dev.semel.Attempt;
import dev.semel.StandInAttempt;
import dev.semel.internal.http.StoredResponse;
import dev.semel.internal.http.body.Body;
import jakarta.ws.rs.container.ContainerRequestContext;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What has been decided for one guarded request. With neither run nor answer, it passes. */
public final class Passage implements AutoCloseable {
  private static final String PROPERTY = Passage.class.getName();

  private volatile @Nullable Body body;
  private volatile @Nullable GuardedRun run;
  private volatile @Nullable Attempt attempt;
  private volatile @Nullable StoredResponse answer;

  private Passage() {}

  /** Null if the request is not guarded. */
  public static @Nullable Passage of(ContainerRequestContext request) {
    return (Passage) request.getProperty(PROPERTY);
  }

  /** Null unless the request holds a key. */
  public static @Nullable GuardedRun runOf(ContainerRequestContext request) {
    Passage passage = of(request);
    return passage == null ? null : passage.run;
  }

  /** The attempt to inject. A request that passes with no key gets one that records nothing. */
  public static Attempt attemptOf(ContainerRequestContext request) {
    Passage passage = of(request);
    if (passage == null) {
      throw new IllegalStateException(
          "This request has no Attempt. Take it as a @Context parameter of a guarded resource"
              + " method.");
    }
    Attempt held = passage.attempt;
    return held != null ? held : StandInAttempt.of(UUID.randomUUID().toString());
  }

  static Passage attachTo(ContainerRequestContext request) {
    var passage = new Passage();
    request.setProperty(PROPERTY, passage);
    return passage;
  }

  public @Nullable GuardedRun run() {
    return run;
  }

  public @Nullable Attempt attempt() {
    return attempt;
  }

  /** The replay or refusal to send in place of calling the resource method. */
  public @Nullable StoredResponse answer() {
    return answer;
  }

  /** Deletes the copy of the request's body. */
  @Override
  public void close() {
    Body kept = body;
    if (kept != null) {
      kept.close();
    }
  }

  Body keep(Body read) {
    body = read;
    return read;
  }

  void proceed(GuardedRun granted) {
    run = granted;
    attempt = granted.attempt();
  }

  void proceedUnguarded(Attempt standIn) {
    attempt = standIn;
  }

  void answerWith(StoredResponse response) {
    answer = response;
  }
}
