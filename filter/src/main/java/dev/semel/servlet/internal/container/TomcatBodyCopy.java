package dev.semel.servlet.internal.container;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.http.BadRequest;
import dev.semel.internal.http.body.Body;
import dev.semel.internal.http.body.BodyCollector;
import dev.semel.internal.settings.SettingException;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Copies a body while Tomcat parses it. Tomcat alone parses multipart types other than forms, and
 * drops the parts that have no name. With the copy every part counts in the fingerprint, and the
 * handler can have either the parts or the raw body. The servlet API has no way to do this.
 */
public final class TomcatBodyCopy implements AutoCloseable {
  private static final String FACADE = "org.apache.catalina.connector.RequestFacade";

  /** The one private member of Tomcat that this needs. */
  private static final ClassValue<Field> REQUEST_FIELDS =
      new ClassValue<>() {
        @Override
        protected Field computeValue(Class<?> facade) {
          try {
            Field field = facade.getDeclaredField("request");
            field.setAccessible(true);
            return field;
          } catch (NoSuchFieldException e) {
            throw new SettingException(
                "Semel cannot copy uploads on this release of Tomcat. Use a newer release of"
                    + " Semel.",
                e);
          }
        }
      };

  private final BodyCollector copy;
  private final ServletRequest facade;
  private final Object connection;
  private final Object source;
  private final Method setSource;
  private @Nullable BadRequest refusal;

  private TomcatBodyCopy(ServletRequest facade, long limit) throws ReflectiveOperationException {
    this.facade = facade;
    copy = new BodyCollector(limit);
    Field field = REQUEST_FIELDS.get(facade.getClass());
    connection = field.getType().getMethod("getCoyoteRequest").invoke(field.get(facade));
    Method getSource = connection.getClass().getMethod("getInputBuffer");
    Class<?> sourceType = getSource.getReturnType();
    source = getSource.invoke(connection);
    setSource = connection.getClass().getMethod("setInputBuffer", sourceType);
    setSource.invoke(
        connection,
        Proxy.newProxyInstance(
            sourceType.getClassLoader(),
            new Class<?>[] {sourceType},
            (proxy, method, arguments) -> read(method, arguments)));
  }

  /** Stops start-up on a release of Tomcat that this does not fit. */
  public static void check(ServletContext context) {
    try {
      var unused =
          REQUEST_FIELDS.get(Class.forName(FACADE, false, context.getClass().getClassLoader()));
    } catch (ClassNotFoundException anotherContainer) {
      return;
    }
  }

  /** Null on other containers. */
  public static @Nullable TomcatBodyCopy start(ServletRequest request, long limit) {
    ServletRequest innermost = request;
    while (innermost instanceof ServletRequestWrapper wrapper) {
      innermost = wrapper.getRequest();
    }
    try {
      return innermost.getClass().getName().equals(FACADE)
          ? new TomcatBodyCopy(innermost, limit)
          : null;
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(
          "This release of Tomcat does not let Semel copy an upload", e);
    }
  }

  /** Throws if it was the copy that stopped the parser. */
  public void requireIntact() throws BadRequest {
    if (refusal != null) {
      throw refusal;
    }
  }

  /** The whole body, or null if Tomcat read none of it. */
  public @Nullable Body finish() throws IOException, BadRequest {
    if (copy.isEmpty()) {
      return null;
    }
    try {
      facade.getInputStream().transferTo(OutputStream.nullOutputStream());
    } finally {
      requireIntact();
    }
    return copy.finish();
  }

  @Override
  public void close() {
    copy.close();
    stop();
  }

  /** Copies no more. */
  public void stop() {
    try {
      setSource.invoke(connection, source);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot give Tomcat its input back", e);
    }
  }

  private @Nullable Object read(Method method, Object @Nullable [] arguments) throws Throwable {
    try {
      Object result = method.invoke(source, arguments);
      if (method.getName().equals("doRead") && result instanceof Integer count && count > 0) {
        var filled =
            (ByteBuffer)
                method
                    .getParameterTypes()[0]
                    .getMethod("getByteBuffer")
                    .invoke(requireNonNull(arguments)[0]);
        var bytes = new byte[filled.remaining()];
        filled.duplicate().get(bytes);
        copy.append(bytes, bytes.length);
      }
      return result;
    } catch (InvocationTargetException e) {
      throw requireNonNullElse(e.getCause(), e);
    } catch (BadRequest e) {
      refusal = e;
      throw new IOException(e);
    }
  }
}
