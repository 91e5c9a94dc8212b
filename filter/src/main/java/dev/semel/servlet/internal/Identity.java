package dev.semel.servlet.internal;

import dev.semel.internal.Digest;
import dev.semel.internal.engine.Keys;
import dev.semel.servlet.Caller;
import dev.semel.store.RecordId;
import java.util.List;
import java.util.stream.Stream;

/** A {@link Caller#identity}: its kind, its name, and then its tenant. */
record Identity(List<String> parts) {
  static Identity of(Caller caller) {
    return new Identity(caller.identity());
  }

  boolean isAnonymous() {
    return parts.get(0).equals("anonymous");
  }

  /** Whether only the {@code scope-headers} say who it is. Many people may send the same ones. */
  boolean isKnownByHeaders() {
    return parts.get(0).equals("headers");
  }

  boolean isGlobal() {
    return parts.get(0).equals("global");
  }

  /** Another kind of name, in the same tenant. */
  Identity narrowedTo(String kind, String name) {
    return new Identity(Stream.concat(Stream.of(kind, name), parts.stream().skip(2)).toList());
  }

  /** Those of this caller's requests that have these marks. */
  Identity marked(List<String> marks) {
    return narrowedTo("marks", Digest.base64(new Digest().add(parts).add(marks).finish()));
  }

  RecordId recordOf(String namespace, Key key) {
    return Keys.id(namespace, parts, key.parts());
  }
}
