package dev.semel.servlet.internal;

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

  boolean isGlobal() {
    return parts.get(0).equals("global");
  }

  /** Tells one anonymous caller from others, by a session or an address. */
  Identity narrowedTo(String kind, String name) {
    return new Identity(Stream.concat(Stream.of(kind, name), parts.stream().skip(2)).toList());
  }

  RecordId recordOf(String namespace, Key key) {
    return Keys.id(namespace, parts, key.parts());
  }
}
