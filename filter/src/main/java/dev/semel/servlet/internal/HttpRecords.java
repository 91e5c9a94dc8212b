package dev.semel.servlet.internal;

import dev.semel.internal.http.Identity;
import dev.semel.internal.http.Key;
import dev.semel.internal.oncall.RequestRecords;
import dev.semel.internal.recovery.Operator;
import dev.semel.internal.settings.Values;
import dev.semel.servlet.Caller;
import dev.semel.servlet.Records;
import dev.semel.servlet.Reply;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;

/** The operator's calls, in the types that applications see. */
public final class HttpRecords extends RequestRecords implements Records {
  public HttpRecords(Operator operator) {
    super(operator);
  }

  @Override
  public String reference(Caller caller, String key) {
    return reference(caller, Key.ofHeader("", key));
  }

  @Override
  public String reference(Caller caller, String keySpace, String key) {
    return reference(caller, Key.ofHeader(Values.keySpace(keySpace), key));
  }

  @Override
  public String reference(Caller caller, String method, String path, List<String> fieldValues) {
    return reference(caller, Key.ofFields(method.toUpperCase(Locale.ROOT), path, fieldValues));
  }

  @Override
  public boolean resolve(String reference, Reply reply) {
    return resolveWith(reference, PublicForms.storedFormOf(reply));
  }

  @Override
  public Optional<Reply> resolution(String reference) {
    return responseOf(reference).map(PublicForms::replyOf);
  }

  @Override
  public Records by(String who) {
    return new HttpRecords(operator.by(who));
  }

  @Override
  public Records asSeen(String version) {
    return new HttpRecords(operator.asSeen(version));
  }

  @Override
  public Records onRefusal(Consumer<String> reason) {
    return new HttpRecords(operator.onRefusal(reason));
  }

  private String reference(Caller caller, Key key) {
    return new Identity(caller.identity()).recordOf(operator.namespace(), key).reference();
  }
}
