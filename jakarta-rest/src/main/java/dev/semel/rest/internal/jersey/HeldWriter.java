package dev.semel.rest.internal.jersey;

import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.http.StoredResponse;
import dev.semel.rest.internal.GuardedRun;
import dev.semel.rest.internal.Heads;
import dev.semel.rest.internal.Recorder;
import jakarta.ws.rs.ext.WriterInterceptor;
import jakarta.ws.rs.ext.WriterInterceptorContext;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.glassfish.jersey.server.ContainerException;
import org.glassfish.jersey.server.ContainerRequest;
import org.glassfish.jersey.server.ContainerResponse;
import org.jspecify.annotations.Nullable;

/** Keeps a run's response from the container until the store has it. */
final class HeldWriter extends ForwardingWriter {
  private static final String PROPERTY = HeldWriter.class.getName();

  private final GuardedRun run;
  private volatile @Nullable Recorder recorder;
  private volatile @Nullable Throwable writeFailure;
  private volatile boolean replaced;

  /** Jersey only logs a failure in the middle of a body, and commits as if the body were whole. */
  static final class FailureWatch implements WriterInterceptor {
    @Override
    public void aroundWriteTo(WriterInterceptorContext context) throws IOException {
      Object property = context.getProperty(PROPERTY);
      try {
        context.proceed();
      } catch (IOException | RuntimeException | Error e) {
        if (property instanceof HeldWriter writer && writer.recorder != null) {
          writer.writeFailure = JerseyFrontEnd.unwrap(e);
        }
        throw e;
      }
    }
  }

  HeldWriter(ContainerRequest request, GuardedRun run) {
    super(request);
    this.run = run;
    request.setProperty(PROPERTY, this);
  }

  GuardedRun run() {
    return run;
  }

  @Override
  public OutputStream writeResponseStatusAndHeaders(long length, ContainerResponse response) {
    if (run.hasEnded()) {
      return replaced
          ? OutputStream.nullOutputStream()
          : container.writeResponseStatusAndHeaders(length, response);
    }
    Recorder started = run.record(new Outlet(response, length));
    recorder = started;
    return started;
  }

  @Override
  public void commit() {
    Recorder held = recorder;
    Throwable failure = writeFailure;
    try {
      if (held == null) {
        run.cutOff();
      } else if (failure == null) {
        held.finish();
      } else {
        held.fail(failure);
      }
    } catch (IOException e) {
      throw new ContainerException(e);
    } finally {
      container.commit();
    }
  }

  @Override
  public void failure(Throwable error) {
    Recorder held = recorder;
    boolean untouched = held == null || held.discard();
    Optional<StoredResponse> problem = run.escaped(JerseyFrontEnd.unwrap(error));
    if (problem.isEmpty() || !untouched) {
      container.failure(error);
      return;
    }
    replaced = true;
    try {
      send(problem.get(), Map.of());
    } catch (IOException e) {
      throw new ContainerException(e);
    } finally {
      container.commit();
    }
  }

  /** A chunked response goes on after this, and is committed when it is closed. */
  void requestFinished() {
    if (recorder == null) {
      run.cutOff();
    }
  }

  private final class Outlet implements Recorder.Client {
    private final ContainerResponse response;
    private final long declaredLength;

    Outlet(ContainerResponse response, long declaredLength) {
      this.response = response;
      this.declaredLength = declaredLength;
    }

    @Override
    public int status() {
      return response.getStatus();
    }

    @Override
    public Map<String, List<String>> head() {
      return Heads.copyOf(response.getStringHeaders());
    }

    @Override
    public OutputStream open(long length) {
      return requireNonNullElse(
          container.writeResponseStatusAndHeaders(declaredLength, response),
          OutputStream.nullOutputStream());
    }

    @Override
    public void replace(StoredResponse problem) throws IOException {
      send(problem, head());
    }
  }
}
