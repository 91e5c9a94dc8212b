package dev.semel.internal.http;

import dev.semel.Decision;
import dev.semel.internal.content.Form;
import org.slf4j.LoggerFactory;

/** A request is refused before the store is asked, so its key stays unspent. */
public final class BadRequest extends Exception {
  private final Decision decision;
  private final ProblemDetails problem;

  private BadRequest(Decision decision, ProblemDetails problem) {
    super(problem.detail(), null, false, false);
    this.decision = decision;
    this.problem = problem;
  }

  static BadRequest keyMissing(String where) {
    return new BadRequest(Decision.KEY_MISSING, Problems.keyMissing(where));
  }

  static BadRequest keyInvalid(String fault) {
    return new BadRequest(Decision.KEY_INVALID, Problems.keyInvalid(fault));
  }

  static BadRequest keyFieldInvalid(String fault) {
    return new BadRequest(Decision.KEY_INVALID, Problems.keyFieldInvalid(fault));
  }

  static BadRequest keyFieldEncoded() {
    return new BadRequest(Decision.KEY_INVALID, Problems.keyFieldEncoded());
  }

  public static BadRequest tooLarge(long limit) {
    return new BadRequest(Decision.REQUEST_TOO_LARGE, Problems.tooLarge(limit + " bytes"));
  }

  public static BadRequest tooManyFields() {
    return new BadRequest(
        Decision.REQUEST_TOO_LARGE, Problems.tooLarge(Form.MAX_FIELDS + " form fields"));
  }

  /** The server has given up on an upload, so that no handler could have it. */
  public static BadRequest uploadRefused(Exception cause) {
    LoggerFactory.getLogger(BadRequest.class).debug("The server has refused an upload", cause);
    return new BadRequest(Decision.REQUEST_TOO_LARGE, Problems.uploadRefused());
  }

  public static BadRequest noRoomForBody() {
    return new BadRequest(Decision.STORE_UNAVAILABLE, Problems.noRoomForBody());
  }

  public Decision decision() {
    return decision;
  }

  public ProblemDetails problem() {
    return problem;
  }
}
