package dev.semel.internal.json;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.ALWAYS;
import static com.fasterxml.jackson.databind.DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.NopAnnotationIntrospector;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.Serializers;
import com.fasterxml.jackson.databind.ser.std.RawSerializer;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A mapper of Jackson 2. It is first touched when it is used, by when the application has set it
 * up.
 */
final class Jackson2 implements Json {
  private final Supplier<ObjectMapper> source;
  private volatile @Nullable Prepared prepared;

  private record Prepared(ObjectMapper usual, ObjectMapper everyField) {}

  Jackson2(Supplier<ObjectMapper> source) {
    this.source = source;
  }

  /** A copy that writes a tree of Jackson 3 as its JSON. As a bean, every such tree looks alike. */
  static ObjectMapper knowingJackson3(ObjectMapper mapper) {
    return copy(mapper).registerModule(new Jackson3Trees());
  }

  @Override
  public int generation() {
    return 2;
  }

  @Override
  public Json forStore() {
    return new Jackson2(
        () ->
            copy(prepared().usual())
                .disable(DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
                .disable(
                    SerializationFeature.WRITE_DATES_AS_TIMESTAMPS,
                    SerializationFeature.WRITE_DATES_WITH_CONTEXT_TIME_ZONE)
                .enable(SerializationFeature.WRITE_DATES_WITH_ZONE_ID)
                .registerModule(
                    new SimpleModule("semel-ordered-sets")
                        .addAbstractTypeMapping(Set.class, LinkedHashSet.class)));
  }

  @Override
  public byte[] write(@Nullable Object value, Type declared) throws IOException {
    return write(prepared().usual(), value, declared);
  }

  @Override
  public byte[] writeEveryField(@Nullable Object value, Type declared) throws IOException {
    return write(prepared().everyField(), value, declared);
  }

  @Override
  public @Nullable Object read(byte[] json, Type type) throws IOException {
    ObjectMapper mapper = prepared().usual();
    return mapper
        .readerFor(mapper.constructType(type))
        .without(FAIL_ON_UNKNOWN_PROPERTIES)
        .readValue(json);
  }

  /** A container's items get their type ids only from the declared type. */
  private static byte[] write(ObjectMapper mapper, @Nullable Object value, Type declared)
      throws IOException {
    JavaType type = mapper.constructType(declared);
    return (type.getContentType() != null ? mapper.writerFor(type) : mapper.writer())
        .writeValueAsBytes(value);
  }

  private Prepared prepared() {
    Prepared known = prepared;
    if (known == null) {
      ObjectMapper usual = source.get();
      known = new Prepared(usual, copy(usual).registerModule(new EveryField()));
      prepared = known;
    }
    return known;
  }

  /** {@link ObjectMapper#copy} refuses a subclass that does not override it. */
  private static ObjectMapper copy(ObjectMapper mapper) {
    return new ObjectMapper(mapper) {};
  }

  private static final class EveryField extends SimpleModule {
    @Override
    public void setupModule(SetupContext context) {
      context.insertAnnotationIntrospector(
          new NopAnnotationIntrospector() {
            @Override
            public JsonInclude.Value findPropertyInclusion(Annotated member) {
              return JsonInclude.Value.empty().withValueInclusion(ALWAYS);
            }
          });
    }
  }

  private static final class Jackson3Trees extends SimpleModule {
    @Override
    public void setupModule(SetupContext context) {
      context.addSerializers(
          new Serializers.Base() {
            @Override
            public @Nullable JsonSerializer<?> findSerializer(
                SerializationConfig config, JavaType type, BeanDescription bean) {
              for (Class<?> kind = type.getRawClass(); kind != null; kind = kind.getSuperclass()) {
                if (kind.getName().equals("tools.jackson.databind.JsonNode")) {
                  return new RawSerializer<>(kind);
                }
              }
              return null;
            }
          });
    }
  }
}
