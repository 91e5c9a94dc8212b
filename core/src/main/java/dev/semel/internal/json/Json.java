package dev.semel.internal.json;

import java.io.IOException;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** A mapper of Jackson 2 or Jackson 3, which have no type in common. */
public interface Json {
  /** The major version of Jackson. */
  int generation();

  /** The same mapper, but one that keeps the offsets and zones of times, and the order of a set. */
  Json forStore();

  /** Writes a value as the application would. */
  byte[] write(@Nullable Object value, Type declared) throws IOException;

  /** The same, but with the fields that the mapper leaves out for being null or empty. */
  byte[] writeEveryField(@Nullable Object value, Type declared) throws IOException;

  /** Skips members that the type lacks, and gives fields that the JSON lacks their defaults. */
  @Nullable Object read(byte[] json, Type type) throws IOException;
}
