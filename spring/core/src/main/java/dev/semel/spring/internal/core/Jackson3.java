package dev.semel.spring.internal.core;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.ALWAYS;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.semel.internal.json.Json;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.NopAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.jackson.RawSerializer;

/** The application's mapper on Spring Boot 4. */
final class Jackson3 implements Json {
  private final SingletonSupplier<JsonMapper> usual;
  private final SingletonSupplier<JsonMapper> everyField;

  private Jackson3(Supplier<JsonMapper.Builder> settings) {
    usual = SingletonSupplier.of(() -> settings.get().build());
    everyField = SingletonSupplier.of(() -> settings.get().addModule(new EveryField()).build());
  }

  /** The mapper bean, and then the same as it wrote dates and enums on Boot 3. Or nothing. */
  static List<Json> of(BeanFactory beans) {
    JsonMapper bean = beans.getBeanProvider(JsonMapper.class).getIfUnique();
    if (bean == null) {
      return List.of();
    }
    return List.of(new Jackson3(() -> adapt(bean)), new Jackson3(() -> asOnBoot3(adapt(bean))));
  }

  private static JsonMapper.Builder asOnBoot3(JsonMapper.Builder settings) {
    return settings
        .defaultDateFormat(new com.fasterxml.jackson.databind.util.StdDateFormat())
        .disable(EnumFeature.WRITE_ENUMS_USING_TO_STRING);
  }

  /**
   * Left alone, it would write all objects with hidden fields alike, and all trees of Jackson 2.
   */
  private static JsonMapper.Builder adapt(JsonMapper bean) {
    var jackson2Tree = com.fasterxml.jackson.databind.JsonNode.class;
    return bean.rebuild()
        .enable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
        .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
        .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
        .addModule(
            new SimpleModule("semel-jackson2-trees")
                .addSerializer(jackson2Tree, new RawSerializer<>(jackson2Tree)));
  }

  @Override
  public int generation() {
    return 3;
  }

  @Override
  public Json forStore() {
    return new Jackson3(
        () ->
            usual
                .obtain()
                .rebuild()
                .disable(
                    DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE,
                    DateTimeFeature.WRITE_DATES_AS_TIMESTAMPS,
                    DateTimeFeature.WRITE_DATES_WITH_CONTEXT_TIME_ZONE)
                .enable(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
                .addModule(
                    new SimpleModule("semel-ordered-sets")
                        .addAbstractTypeMapping(Set.class, LinkedHashSet.class)));
  }

  @Override
  public byte[] write(@Nullable Object value, Type declared) throws IOException {
    return write(usual.obtain(), value, declared);
  }

  @Override
  public byte[] writeEveryField(@Nullable Object value, Type declared) throws IOException {
    return write(everyField.obtain(), value, declared);
  }

  @Override
  public @Nullable Object read(byte[] json, Type type) throws IOException {
    JsonMapper mapper = usual.obtain();
    try {
      return mapper.readValue(json, mapper.constructType(type));
    } catch (JacksonException e) {
      throw new IOException(e);
    }
  }

  /** A container's items get their type ids only from the declared type. */
  private static byte[] write(JsonMapper mapper, @Nullable Object value, Type declared)
      throws IOException {
    try {
      JavaType type = mapper.constructType(declared);
      return (type.getContentType() != null ? mapper.writerFor(type) : mapper.writer())
          .writeValueAsBytes(value);
    } catch (JacksonException e) {
      throw new IOException(e);
    }
  }

  private static final class EveryField extends SimpleModule {
    @Override
    public void setupModule(SetupContext context) {
      context.insertAnnotationIntrospector(
          new NopAnnotationIntrospector() {
            @Override
            public JsonInclude.Value findPropertyInclusion(
                MapperConfig<?> config, Annotated member) {
              return JsonInclude.Value.empty().withValueInclusion(ALWAYS);
            }
          });
    }
  }
}
