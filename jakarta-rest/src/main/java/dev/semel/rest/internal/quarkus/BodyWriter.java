package dev.semel.rest.internal.quarkus;

import static java.util.Objects.requireNonNullElse;

import dev.semel.rest.internal.GuardedRun;
import dev.semel.rest.internal.Recorder;
import jakarta.ws.rs.RuntimeType;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.ext.MessageBodyWriter;
import jakarta.ws.rs.ext.WriterInterceptor;
import jakarta.ws.rs.ext.WriterInterceptorContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.core.ServerSerialisers;
import org.jboss.resteasy.reactive.server.spi.ServerMessageBodyWriter;
import org.jspecify.annotations.Nullable;

/** Writes a run's entity into a {@link Recorder}, from outside the application's interceptors. */
final class BodyWriter implements WriterInterceptor {
  private final ResteasyReactiveRequestContext context;
  private final GuardedRun run;
  private final QuarkusExchange exchange;
  private final boolean alone;

  private BodyWriter(
      ResteasyReactiveRequestContext context,
      GuardedRun run,
      QuarkusExchange exchange,
      boolean alone) {
    this.context = context;
    this.run = run;
    this.exchange = exchange;
    this.alone = alone;
  }

  static void install(
      ResteasyReactiveRequestContext context, GuardedRun run, QuarkusExchange exchange) {
    // One of this class is there already if an earlier entity could not be written.
    List<WriterInterceptor> all =
        new ArrayList<>(
            List.of(requireNonNullElse(context.getWriterInterceptors(), new WriterInterceptor[0])));
    all.removeIf(BodyWriter.class::isInstance);
    all.add(0, new BodyWriter(context, run, exchange, all.isEmpty()));
    context.setWriterInterceptors(all.toArray(WriterInterceptor[]::new));
  }

  @Override
  public void aroundWriteTo(WriterInterceptorContext writing) throws IOException {
    Recorder recorder = run.record(exchange);
    context.setOutputStream(recorder);
    try {
      ServerMessageBodyWriter<Object> jackson = alone ? jacksonFor(writing) : null;
      if (jackson == null) {
        writing.proceed();
      } else {
        ServerSerialisers.encodeResponseHeaders(context);
        jackson.writeResponse(writing.getEntity(), genericType(), context);
      }
    } catch (IOException | RuntimeException | Error e) {
      if (recorder.discard()) {
        exchange.resetHead();
      } else {
        var unused = run.escaped(e);
      }
      throw e;
    }
    if (context.serverResponse().headWritten() && recorder.isUntouched()) {
      // An interceptor has ended the response by itself.
      run.cutOff();
      return;
    }
    recorder.finish();
    // Quarkus would otherwise add them a second time, if the writer was called here.
    writing.getHeaders().clear();
  }

  /**
   * Quarkus's Jackson writer, if it is the one for this entity. Called through an interceptor it
   * would ignore {@code @SecureField} and custom serializers, and give away what they hide.
   */
  @SuppressWarnings("unchecked")
  private @Nullable ServerMessageBodyWriter<Object> jacksonFor(WriterInterceptorContext writing) {
    Class<?> type = writing.getEntity().getClass();
    MediaType mediaType = context.getResponseMediaType();
    for (MessageBodyWriter<?> writer :
        context
            .getDeployment()
            .getSerialisers()
            .findWriters(null, type, mediaType, RuntimeType.SERVER)) {
      if (writer.isWriteable(type, genericType(), writing.getAnnotations(), mediaType)) {
        return writer instanceof ServerMessageBodyWriter
                && writer
                    .getClass()
                    .getName()
                    .matches("(io\\.quarkus|org\\.jboss)\\.resteasy\\..*Jackson.*")
            ? (ServerMessageBodyWriter<Object>) writer
            : null;
      }
    }
    return null;
  }

  private java.lang.reflect.@Nullable Type genericType() {
    return context.hasGenericReturnType() || context.getTarget() == null
        ? context.getGenericReturnType()
        : context.getTarget().getReturnType();
  }
}
