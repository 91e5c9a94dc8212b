package dev.semel.internal.oncall;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.semel.RecordStatus;
import dev.semel.internal.content.HeaderValue;
import dev.semel.internal.http.ResponseCodec;
import dev.semel.internal.http.StoredResponse;
import dev.semel.internal.json.JsonText;
import dev.semel.internal.operations.OperatorCalls;
import dev.semel.internal.recovery.Operator;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The operator's calls for records that hold responses, in the core's own types. Operations are
 * listed too, so that one list has all that is unsettled.
 */
public abstract class RequestRecords extends OperatorCalls {
  private static final Pattern MEDIA_TYPE = Pattern.compile("[\\w.+-]+/[\\w.+-]+");

  protected RequestRecords(Operator operator) {
    super(operator);
  }

  public Operator operator() {
    return operator;
  }

  /** Throws {@link IllegalArgumentException} for a response that can be known to be wrong. */
  protected final boolean resolveWith(String reference, StoredResponse response) {
    requireWellFormed(response);
    if (find(reference).filter(RecordStatus::isOperation).isPresent()) {
      throw new IllegalArgumentException(
          "This record is an operation's. Give it a result, and no status or reply.");
    }
    return operator.resolve(reference, ResponseCodec.encode(response));
  }

  protected final Optional<StoredResponse> responseOf(String reference) {
    return find(reference)
        .filter(found -> !found.isOperation())
        .flatMap(found -> operator.resolution(reference))
        .map(ResponseCodec::decode);
  }

  @Override
  protected boolean isOwn(RecordStatus record) {
    return true;
  }

  /** A result opens only for its own request, so not even its status is left. */
  @Override
  protected byte[] erased() {
    return ResponseCodec.encode(StoredResponse.plain(0, List.of(), null, new byte[0]));
  }

  private static void requireWellFormed(StoredResponse response) {
    require(response.status() >= 200 && response.status() <= 599, "A status is from 200 to 599.");
    require(
        response.body().length == 0 || !StoredResponse.forbidsBody(response.status()),
        "A response with the status " + response.status() + " has no body.");
    for (StoredResponse.Header header : response.headers()) {
      require(
          !header.name().equalsIgnoreCase("Location") || isAddress(String.valueOf(header.value())),
          "The location must be a URL or a path, such as /orders/42, with what is not ASCII"
              + " percent-encoded.");
    }
    String contentType = response.contentType();
    if (contentType != null) {
      HeaderValue type = HeaderValue.parse(contentType);
      require(
          MEDIA_TYPE.matcher(type.value()).matches()
              && type.charset() != null
              && contentType.chars().noneMatch(Character::isISOControl),
          "The content type must be one such as application/json, with no line ends or other"
              + " control characters.");
      String fault =
          type.isJson()
              ? JsonText.faultIn(
                  new String(response.body(), requireNonNull(type.charset())).getBytes(UTF_8))
              : null;
      require(fault == null, "The body is not the JSON that its type says: " + fault + ".");
    }
  }

  private static boolean isAddress(String text) {
    try {
      return !text.isEmpty() && new URI(text).toASCIIString().equals(text);
    } catch (URISyntaxException e) {
      return false;
    }
  }

  static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
