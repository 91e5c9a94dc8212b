package dev.semel.internal.record;

import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import java.security.MessageDigest;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Short values that a request's record keeps beside its fingerprint. It is immutable. */
public final class Signs {
  private static final Kind[] KINDS = Kind.values();

  public static final Signs NONE = new Signs(new byte[KINDS.length][]);

  /** The order is part of the stored format. */
  public enum Kind {
    /** The answer was a redirect. These are digests of the request's content and its address. */
    REDIRECTED,
    /** The names of the pointers that lead here, one after another, until the run is settled. */
    POINTERS,
    /** The record has no run. This is the name of the one that its caller's run has. */
    LEADS_TO,
    /** When the run of a hashed request ended. */
    ENDED,
    TENANT,
    ACTS_FOR,
    ACTION,
    CREDENTIALS,
    PATH,
    /** A digest of the key alone, by which an operator finds the run, until it is settled. */
    KEY,
    /** The method and the path without its ids, until the run is settled. */
    ENDPOINT
  }

  /** The digests of a request's circumstances, all of which a replay needs to match. */
  private static final Set<Kind> COMPARED = EnumSet.range(Kind.TENANT, Kind.PATH);

  /** In the order of their kinds. */
  private final byte[] @Nullable [] values;

  private Signs(byte[] @Nullable [] values) {
    this.values = values;
  }

  public byte @Nullable [] get(Kind kind) {
    return values[placeOf(kind)];
  }

  /** With null, the sign is left out. */
  public Signs with(Kind kind, byte @Nullable [] value) {
    if (value == null && get(kind) == null) {
      return this;
    }
    byte[] @Nullable [] changed = values.clone();
    changed[placeOf(kind)] = value;
    return new Signs(changed);
  }

  /** The first of the circumstances in which two requests differ, or null. */
  public @Nullable Kind differenceFrom(Signs other) {
    for (Kind kind : COMPARED) {
      if (!MessageDigest.isEqual(get(kind), other.get(kind))) {
        return kind;
      }
    }
    return null;
  }

  void writeTo(ByteWriter out) {
    int count = 0;
    for (byte[] value : values) {
      count += value == null ? 0 : 1;
    }
    out.number(count);
    for (Kind kind : KINDS) {
      byte[] value = get(kind);
      if (value != null) {
        out.oneOf(kind).block(value);
      }
    }
  }

  static Signs readFrom(ByteReader in) {
    byte[] @Nullable [] values = new byte[KINDS.length][];
    for (long left = in.number(); left > 0; left--) {
      values[placeOf(in.oneOf(KINDS))] = in.block();
    }
    return new Signs(values);
  }

  @SuppressWarnings("EnumOrdinal")
  private static int placeOf(Kind kind) {
    return kind.ordinal();
  }
}
