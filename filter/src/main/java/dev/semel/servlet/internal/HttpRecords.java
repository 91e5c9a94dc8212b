package dev.semel.servlet.internal;

import dev.semel.RecordStatus;
import dev.semel.internal.engine.Operator;
import dev.semel.internal.http.Identity;
import dev.semel.internal.http.Key;
import dev.semel.internal.http.ResponseCodec;
import dev.semel.internal.settings.Values;
import dev.semel.servlet.Caller;
import dev.semel.servlet.Records;
import dev.semel.servlet.Reply;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The operator's calls, for records that hold responses. */
public record HttpRecords(Operator operator, String namespace) implements Records {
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
  public Optional<RecordStatus> find(String reference) {
    return operator.find(reference);
  }

  @Override
  public boolean resolve(String reference, Reply reply) {
    return operator.resolve(reference, ResponseCodec.encode(PublicForms.storedFormOf(reply)));
  }

  @Override
  public boolean forget(String reference) {
    return operator.forget(reference);
  }
}
