package dev.semel.internal.operations;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.RecordAccess;
import dev.semel.RecordPage;
import dev.semel.RecordStatus;
import dev.semel.RunFilter;
import dev.semel.internal.json.JsonText;
import dev.semel.internal.json.ResultCodec;
import dev.semel.internal.json.StoredException;
import dev.semel.internal.recovery.Operator;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The calls of {@link RecordAccess}, on the records that a subclass takes for its own. */
public abstract class OperatorCalls implements RecordAccess {

  protected final Operator operator;

  protected OperatorCalls(Operator operator) {
    this.operator = operator;
  }

  protected abstract boolean isOwn(RecordStatus record);

  /** What stands in the place of an erased result. */
  protected abstract byte[] erased();

  /** Whether a record may be changed through this. */
  protected boolean mayChange(String reference) {
    return true;
  }

  @Override
  public Optional<RecordStatus> find(String reference) {
    return operator.find(reference).filter(this::isOwn);
  }

  @Override
  public RecordPage unsettled(@Nullable String after, int limit) {
    return unsettled(RunFilter.all(), after, limit);
  }

  @Override
  public RecordPage unsettled(RunFilter filter, @Nullable String after, int limit) {
    return operator.unsettled(after, limit, run -> isOwn(run) && filter.picks(run));
  }

  @Override
  public boolean forget(String reference) {
    return mayChange(reference) && operator.forget(reference, false);
  }

  @Override
  public boolean forgetSettled(String reference) {
    return mayChange(reference) && operator.forget(reference, true);
  }

  @Override
  public boolean erase(String reference) {
    return mayChange(reference)
        && operator.erase(
            reference,
            result ->
                Objects.requireNonNullElseGet(
                    StoredException.withoutMessage(result), this::erased));
  }

  @Override
  public boolean resume(String reference) {
    return mayChange(reference) && operator.resume(reference);
  }

  @Override
  public boolean resolveStep(String reference, String step, String resultJson) {
    byte[] result = ResultCodec.ofJson(requireJson(resultJson));
    return mayChange(reference) && operator.settleStep(reference, step, result);
  }

  @Override
  public boolean forgetStep(String reference, String step) {
    return mayChange(reference) && operator.settleStep(reference, step, null);
  }

  @Override
  public boolean cancel(String reference) {
    return mayChange(reference) && operator.cancel(reference);
  }

  /** Throws {@link IllegalArgumentException} unless the text is one JSON value. */
  public static byte[] requireJson(String text) {
    byte[] json = text.replaceFirst("^\uFEFF", "").strip().getBytes(UTF_8);
    if (JsonText.faultIn(json) != null) {
      throw new IllegalArgumentException(
          "The result is not JSON. Write it as JSON, such as 42, \"text\" in quotes, {\"id\": 7},"
              + " or null if it has none");
    }
    return json;
  }
}
