package dev.semel.internal.operations;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.Attempt;
import dev.semel.Operation;
import dev.semel.ResumableOperation;
import dev.semel.ResumeContext;
import dev.semel.Semel;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.json.Json;
import dev.semel.internal.json.Mappers;
import dev.semel.internal.json.ResultCodec;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.SettingException;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.steps.DirectSteps;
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
      Set<String> unreadable,
      @Nullable ResumeContext resumeContext,
      DirectSteps.Database database) {
    Attempt standIn(String key) {
      return new UnguardedAttempt(key, database, mappers);
    }
  }

  /**
   * What the application gives to operations and steps.
   *
   * @param jackson3 its mapper of Jackson 3 and then the former variants of that, or nothing
   * @param database for the {@code inTransaction} steps of an attempt that nothing guards
   */
  public record Application(
      @Nullable ObjectMapper mapper,
      List<Json> jackson3,
      @Nullable ResumeContext resumeContext,
      DirectSteps.Database database) {
    public static Application of(
        @Nullable ObjectMapper mapper, @Nullable ResumeContext resumeContext) {
      return new Application(mapper, List.of(), resumeContext, DirectSteps.Database.NONE);
    }
  }

  /**
   * With no engine the guard is off, and all work simply runs. An engine gets its steps from here.
   */
  public Operations(
      Config config, @Nullable Engine engine, Application application, Runnable onClose) {
    Mappers mappers = Mappers.of(application.mapper(), application.jackson3());
    ResumeContext context = application.resumeContext();
    shared =
        new Shared(
            config,
            engine,
            mappers,
            new Uncommitted(),
            ConcurrentHashMap.newKeySet(),
            context != null ? context : config.hook(Settings.RESUME_CONTEXT, ResumeContext.class),
            application.database());
    this.onClose = onClose;
    if (engine != null) {
      engine.writeStepsWith(mappers);
    }
  }

  /** An attempt for a handler that nothing guards. */
  public Attempt standIn(String key) {
    return shared.standIn(key);
  }

  public boolean hasResumeContext() {
    return shared.resumeContext() != null;
  }

  @Override
  public <T> Operation<T> operation(String name, Class<T> resultType) {
    return ofType(name, resultType);
  }

  @Override
  public <T> Operation<T> operation(String name, TypeReference<T> resultType) {
    return ofType(name, resultType.getType());
  }

  @Override
  public <A, T> ResumableOperation<A, T> resumable(
      String name, Class<A> argumentType, Class<T> resultType, ResumableOperation.Work<A, T> work) {
    return PlainResumable.of(ofType(name, resultType), argumentType, work);
  }

  @Override
  public <A, T> ResumableOperation<A, T> resumable(
      String name,
      TypeReference<A> argumentType,
      TypeReference<T> resultType,
      ResumableOperation.Work<A, T> work) {
    return PlainResumable.of(ofType(name, resultType.getType()), argumentType.getType(), work);
  }

  public <T> GuardedOperation<T> ofType(String name, Type resultType) {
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

  @Override
  public void close() {
    onClose.run();
  }
}
