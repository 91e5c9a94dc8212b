package dev.semel.internal.record;

import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Short values that a request's record keeps beside its fingerprint. It is immutable. */
public final class Signs {
  public static final Signs NONE = new Signs(new EnumMap<>(Kind.class));

  /** The order is part of the stored format. */
  public enum Kind {
    /**
     * The answer was a redirect, and this is the digest of the body that the client will send on.
     */
    REDIRECTED
  }

  private final Map<Kind, byte[]> values;

  private Signs(Map<Kind, byte[]> values) {
    this.values = values;
  }

  public byte @Nullable [] get(Kind kind) {
    return values.get(kind);
  }

  /** With null, the sign is left out. */
  public Signs with(Kind kind, byte @Nullable [] value) {
    if (value == null && !values.containsKey(kind)) {
      return this;
    }
    Map<Kind, byte[]> changed = new EnumMap<>(Kind.class);
    changed.putAll(values);
    changed.compute(kind, (same, old) -> value);
    return new Signs(changed);
  }

  void writeTo(ByteWriter out) {
    out.number(values.size());
    values.forEach((kind, value) -> out.oneOf(kind).block(value));
  }

  static Signs readFrom(ByteReader in) {
    Map<Kind, byte[]> values = new EnumMap<>(Kind.class);
    for (long left = in.number(); left > 0; left--) {
      values.put(in.oneOf(Kind.values()), in.block());
    }
    return new Signs(values);
  }
}
