package dev.semel.servlet.internal;

import dev.semel.RecordStatus;
import dev.semel.internal.http.Identity;
import dev.semel.internal.http.Key;
import dev.semel.internal.http.ResponseCodec;
import dev.semel.internal.http.StoredResponse;
import dev.semel.internal.operations.OperatorCalls;
import dev.semel.internal.recovery.Operator;
import dev.semel.internal.settings.Values;
import dev.semel.servlet.Caller;
import dev.semel.servlet.Records;
import dev.semel.servlet.Reply;
import java.util.List;
import java.util.Locale;

/** The operator's calls, for records that hold responses. */
public final class HttpRecords extends OperatorCalls implements Records {
  private final String namespace;

  public HttpRecords(Operator operator, String namespace) {
    super(operator);
    this.namespace = namespace;
  }

  @Override
  public String reference(Caller caller, String key) {
    return new Identity(caller.identity()).recordOf(namespace, Key.ofHeader("", key)).reference();
  }

  @Override
  public String reference(Caller caller, String keySpace, String key) {
    return new Identity(caller.identity())
        .recordOf(namespace, Key.ofHeader(Values.keySpace(keySpace), key))
        .reference();
  }

  @Override
  public String reference(Caller caller, String method, String path, List<String> fieldValues) {
    Key key = Key.ofFields(method.toUpperCase(Locale.ROOT), path, fieldValues);
    return new Identity(caller.identity()).recordOf(namespace, key).reference();
  }

  @Override
  public boolean resolve(String reference, Reply reply) {
    if (find(reference).filter(RecordStatus::isOperation).isPresent()) {
      throw new IllegalArgumentException(
          "This record is an operation's, so it needs a result and not a reply. Resolve it through"
              + " that operation.");
    }
    return operator.resolve(reference, ResponseCodec.encode(PublicForms.storedFormOf(reply)));
  }

  @Override
  public Records by(String who) {
    return new HttpRecords(operator.by(who), namespace);
  }

  /** Operations are listed too, so that one list has all that is unsettled. */
  @Override
  protected boolean isOwn(RecordStatus record) {
    return true;
  }

  /** A result opens only for its own request, so not even its status is left. */
  @Override
  protected byte[] erased() {
    return ResponseCodec.encode(StoredResponse.plain(0, List.of(), null, new byte[0]));
  }
}
