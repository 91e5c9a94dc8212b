package dev.semel.internal.json;

import static dev.semel.internal.json.Mappers.orNull;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.ByteWriter;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The stored form of an operation's result: a version, and then JSON. */
public final class ResultCodec<T> {
  /** Far from the versions of a stored response, so that neither is taken for the other. */
  private static final int VERSION = 0x81;

  private final Mappers mappers;
  private final Type type;

  /** A result cannot be given back as it was. The message quotes nothing of it. */
  public static final class Unreadable extends IOException {
    public Unreadable(String reason) {
      super(reason);
    }
  }

  public ResultCodec(Mappers mappers, Type type) {
    this.mappers = mappers;
    this.type = type;
  }

  public static byte[] ofJson(byte[] json) {
    return new ByteWriter(json.length + 1).put(VERSION).put(json).toByteArray();
  }

  public Type type() {
    return type;
  }

  /**
   * A value as it is stored, and as it is read again.
   *
   * @param <T> the declared type
   */
  public record Kept<T>(byte[] stored, @Nullable T copy) {}

  /**
   * Throws unless JSON that an operator has written is a whole value of the type, with no member
   * too many or too few.
   */
  public void requireExact(byte[] json) throws Unreadable {
    Object value = read(json);
    byte[] again =
        value == null ? json : orNull(() -> mappers.storing().get(0).writeEveryField(value, type));
    String fault = again == null ? null : new Changes(json, again).misfit();
    if (fault != null) {
      throw new Unreadable(fault);
    }
  }

  /** The JSON in a stored result. */
  public static String jsonIn(byte[] stored) {
    return new String(stored, 1, stored.length - 1, UTF_8);
  }

  /** Throws if the declared type shows that code could not go on with a stored copy. */
  public void requireStorable() throws Unreadable {
    String fault = mappers.faultIn(type);
    if (fault != null) {
      throw new Unreadable(fault);
    }
  }

  /**
   * Null if the JSON is longer than the limit.
   *
   * @param exact whether a run will go on with the copy: see {@link Survival}
   * @throws Unreadable if a part of the value would be lost
   */
  public @Nullable Kept<T> keep(@Nullable T value, long limit, boolean exact) throws IOException {
    Mappers.Written usual = mappers.writeForStore(value, type);
    if (usual.json().length > limit) {
      return null;
    }
    // With its nulls, a field that is missing later is known to be new.
    byte[] withNulls = orNull(() -> usual.mapper().writeEveryField(value, type));
    Kept<T> whole =
        withNulls == null || withNulls.length > limit || Arrays.equals(withNulls, usual.json())
            ? null
            : orNull(() -> checked(value, withNulls, usual.mapper(), exact));
    return whole != null ? whole : checked(value, usual.json(), usual.mapper(), exact);
  }

  @SuppressWarnings("unchecked") // It was read as the type that T stands for.
  private Kept<T> checked(@Nullable T value, byte[] json, Json writer, boolean exact)
      throws Unreadable {
    Object copy = read(json);
    Function<Object, String> asJson =
        item ->
            new String(
                requireNonNullElse(orNull(() -> writer.write(item, Object.class)), new byte[0]),
                UTF_8);
    String fault = new Survival(exact, asJson).faultIn(value, copy);
    if (fault != null) {
      throw new Unreadable(fault);
    }
    return new Kept<>(ofJson(json), (T) copy);
  }

  @SuppressWarnings("unchecked") // It was read as the type that T stands for.
  public @Nullable T decode(byte[] stored) throws Unreadable {
    if (stored.length == 0 || (stored[0] & 0xFF) != VERSION) {
      throw new Unreadable("it is not in a format that this release of Semel knows");
    }
    if (hasTreeAsBean(stored)) {
      throw new Unreadable("it has a tree of Jackson 3 that was stored without its content");
    }
    return (T) read(Arrays.copyOfRange(stored, 1, stored.length));
  }

  /** Of such a tree format 1 has only the getters, which read as a tree again. */
  private static boolean hasTreeAsBean(byte[] stored) {
    String text = new String(stored, ISO_8859_1);
    return text.contains("\"embeddedValue\":false") && text.contains("\"missingNode\":false");
  }

  /**
   * Any of the application's mappers may have written it, or a former one that named the fields
   * otherwise. If none can read it, the first one's fault is reported.
   */
  private @Nullable Object read(byte[] json) throws Unreadable {
    List<Json> untried = new ArrayList<>(mappers.storing());
    List<String> faults = new ArrayList<>();
    boolean misfit = false;
    while (!untried.isEmpty()) {
      Json mapper = untried.remove(0);
      try {
        Object value = mapper.read(json, type);
        // After a misfit, a mapper must not pass merely because it does not see those fields.
        String fault =
            value == null
                ? null
                : new Changes(json, mapper.writeEveryField(value, type)).fault(!misfit);
        if (fault == null) {
          return value;
        }
        faults.add(fault);
        if (!misfit) {
          misfit = true;
          untried.addAll(mappers.former());
        }
      } catch (IOException | RuntimeException | StackOverflowError | LinkageError e) {
        // Jackson's message may quote the result, which must stay out of the log.
        faults.add("the mapper throws " + rootOfJackson(e).getClass().getSimpleName());
      }
    }
    throw new Unreadable(faults.get(0));
  }

  /** The unchecked exceptions of Jackson 3 come inside a plain {@link IOException}. */
  private static Throwable rootOfJackson(Throwable thrown) {
    Throwable cause = thrown.getCause();
    return thrown.getClass() == IOException.class && cause != null ? cause : thrown;
  }
}
