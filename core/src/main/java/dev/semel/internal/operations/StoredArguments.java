package dev.semel.internal.operations;

import dev.semel.internal.json.Mappers;
import dev.semel.internal.json.ResultCodec;
import dev.semel.internal.run.MisuseException;
import dev.semel.internal.settings.SettingException;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stores an operation's arguments as JSON, so that a node can resume it with no caller. */
final class StoredArguments {
  private static final String CURE =
      " Pass plain values that the mapper can both write and read, such as records or ids.";

  private final String operation;
  private final List<ResultCodec<Object>> codecs;

  /** Throws {@link SettingException} for a type that no value of could be read back. */
  StoredArguments(String operation, Mappers mappers, List<Type> types) {
    this.operation = operation;
    codecs = types.stream().map(type -> new ResultCodec<>(mappers, type)).toList();
    for (ResultCodec<Object> codec : codecs) {
      try {
        if (codec.type().equals(Object.class)) {
          throw new ResultCodec.Unreadable("its class is not known");
        }
        codec.requireStorable();
      } catch (ResultCodec.Unreadable e) {
        throw new SettingException(
            "'%s' is resumable, so its arguments are stored, and a %s cannot be read back from JSON, because %s.%s"
                .formatted(operation, codec.type().getTypeName(), e.getMessage(), CURE),
            e);
      }
    }
  }

  List<byte[]> encode(List<? extends @Nullable Object> values, long limit) {
    List<byte[]> stored = new ArrayList<>();
    long room = limit;
    for (int i = 0; i < codecs.size(); i++) {
      byte[] json = encode(codecs.get(i), values.get(i), room);
      if (json == null) {
        throw new IllegalArgumentException(
            "The arguments of '%s' have more than %d bytes, and nothing was run. Pass less, such as an id, or raise 'max-response'."
                .formatted(operation, limit));
      }
      room -= json.length - 1;
      stored.add(json);
    }
    return stored;
  }

  /** Throws {@link IllegalStateException} if the code no longer fits what was stored. */
  List<@Nullable Object> decode(List<byte[]> stored) {
    try {
      if (stored.size() != codecs.size()) {
        throw new ResultCodec.Unreadable(
            "there are " + stored.size() + " of them, and the code takes " + codecs.size());
      }
      List<@Nullable Object> values = new ArrayList<>();
      for (int i = 0; i < codecs.size(); i++) {
        values.add(codecs.get(i).decode(stored.get(i)));
      }
      return values;
    } catch (ResultCodec.Unreadable e) {
      throw new MisuseException(
          "The stored arguments of '%s' cannot be read, because %s. They are kept: deploy code that can read them, and resume the run."
              .formatted(operation, e.getMessage()),
          e);
    }
  }

  private byte @Nullable [] encode(ResultCodec<Object> codec, @Nullable Object value, long room) {
    try {
      ResultCodec.Kept<Object> kept = codec.keep(value, room, true);
      return kept == null ? null : kept.stored();
    } catch (ResultCodec.Unreadable fault) {
      throw unfit(codec, "cannot be read back, because " + fault.getMessage(), null);
    } catch (IOException | StackOverflowError | LinkageError e) {
      throw unfit(codec, "cannot be written as JSON", e);
    }
  }

  private IllegalArgumentException unfit(
      ResultCodec<?> codec, String fault, @Nullable Throwable cause) {
    return new IllegalArgumentException(
        "The argument of type %s to '%s' %s. Nothing was run.%s"
            .formatted(codec.type().getTypeName(), operation, fault, CURE),
        cause);
  }
}
