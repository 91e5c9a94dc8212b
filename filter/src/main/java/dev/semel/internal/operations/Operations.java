package dev.semel.internal.operations;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.Operation;
import dev.semel.Semel;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.SettingException;
import java.lang.reflect.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes operations on one engine. */
public final class Operations implements Semel {
  private final Config config;
  private final @Nullable Engine engine;
  private final ObjectMapper mapper;
  private final Runnable onClose;

  /** With no engine the guard is off, and all work simply runs. */
  public Operations(
      Config config, @Nullable Engine engine, @Nullable ObjectMapper mapper, Runnable onClose) {
    this.config = config;
    this.engine = engine;
    this.mapper =
        mapper != null
            ? mapper
            : new ObjectMapper()
                .findAndRegisterModules()
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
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
        engine,
        config,
        new ResultCodec<>(mapper, mapper.constructType(resultType)),
        List.of());
  }

  @Override
  public void close() {
    onClose.run();
  }
}
