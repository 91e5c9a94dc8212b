package dev.semel.internal.http;

import dev.semel.Decision;
import dev.semel.internal.content.Form;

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

  public static BadRequest tooLarge(long limit) {
    return new BadRequest(Decision.REQUEST_TOO_LARGE, Problems.tooLarge(limit + " bytes"));
  }

  public static BadRequest tooManyFields() {
    return new BadRequest(
        Decision.REQUEST_TOO_LARGE, Problems.tooLarge(Form.MAX_FIELDS + " form fields"));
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
