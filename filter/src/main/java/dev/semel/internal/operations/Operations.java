package dev.semel.internal.operations;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.Operation;
import dev.semel.Semel;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.record.Keys;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.SettingException;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Makes operations on one engine. */
public final class Operations implements Semel {
  private final Shared shared;
  private final Runnable onClose;

  /**
   * What all operations have in common.
   *
   * @param unreadable the names of those whose results have been reported as unreadable
   */
  record Shared(
      Config defaults,
      @Nullable Engine engine,
      Mappers mappers,
      Uncommitted uncommitted,
      Set<String> unreadable) {}

  /** With no engine the guard is off, and all work simply runs. */
  public Operations(
      Config config, @Nullable Engine engine, @Nullable ObjectMapper mapper, Runnable onClose) {
    this(config, engine, mapper, List.of(), onClose);
  }

  /** The same for an application that has a mapper of Jackson 3, given with its former variants. */
  public Operations(
      Config config,
      @Nullable Engine engine,
      @Nullable ObjectMapper mapper,
      List<Json> jackson3,
      Runnable onClose) {
    shared =
        new Shared(
            config,
            engine,
            Mappers.of(mapper, jackson3),
            new Uncommitted(),
            ConcurrentHashMap.newKeySet());
    this.onClose = onClose;
  }

  @Override
  public <T> Operation<T> operation(String name, Class<T> resultType) {
    return ofType(name, resultType);
  }

  @Override
  public <T> Operation<T> operation(String name, TypeReference<T> resultType) {
    return ofType(name, resultType.getType());
  }

  public <T> Operation<T> ofType(String name, Type resultType) {
    if (name.isBlank()) {
      throw new SettingException("An operation needs a name");
    }
    return new GuardedOperation<>(
        name,
        shared,
        shared.defaults(),
        new ResultCodec<>(shared.mappers(), resultType),
        List.of());
  }

  /** For an operator, who knows an operation by its name alone. */
  public static String reference(Engine engine, String operation, String key) {
    return Keys.ofOperation(engine.namespace(), operation, key).reference();
  }

  /** Gives a lost run a result that an operator has written as JSON. */
  public static boolean resolve(Engine engine, String reference, byte[] json) {
    return engine.operator().resolve(reference, ResultCodec.ofJson(json));
  }

  /** Throws {@link SettingException} now for what would fail an operation's first run. */
  public static void check(Operation<?> operation) {
    ((GuardedOperation<?>) operation).checkSettings();
  }

  @Override
  public void close() {
    onClose.run();
  }
}
