package dev.semel.rest.internal.quarkus;

import io.quarkus.runtime.BlockingOperationControl;
import io.quarkus.runtime.ExecutorRecorder;
import jakarta.ws.rs.container.ContainerRequestContext;
import java.io.IOException;
import java.util.stream.Stream;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.handlers.FormBodyHandler;
import org.jboss.resteasy.reactive.server.handlers.InvocationHandler;
import org.jboss.resteasy.reactive.server.handlers.NonBlockingHandler;
import org.jboss.resteasy.reactive.server.handlers.ResourceRequestFilterHandler;
import org.jboss.resteasy.reactive.server.spi.AbstractCancellableServerRestHandler;
import org.jboss.resteasy.reactive.server.spi.ResteasyReactiveContainerRequestContext;
import org.jboss.resteasy.reactive.server.spi.ServerRestHandler;

/** The stages that Quarkus still has to take a request through, as one of its filters sees them. */
record Chain(ResteasyReactiveRequestContext context) {
  static Chain of(ContainerRequestContext request) {
    return new Chain(
        (ResteasyReactiveRequestContext)
            ((ResteasyReactiveContainerRequestContext) request).getServerRequestContext());
  }

  /** Runs a task that blocks: here if that is allowed, and else on a worker. */
  static void offEventLoop(Runnable task) {
    if (BlockingOperationControl.isBlockingAllowed()) {
      task.run();
    } else {
      ExecutorRecorder.getCurrent().execute(task);
    }
  }

  /**
   * True if this is an event loop. The filter must then return, and is called again on a worker.
   */
  boolean movesToWorker() {
    if (BlockingOperationControl.isBlockingAllowed()) {
      return false;
    }
    context.setPosition(context.getPosition() - 1);
    context.suspend();
    context.resume(ExecutorRecorder.getCurrent());
    return true;
  }

  /** Lets a method that belongs on the event loop run there, once its body has been parsed. */
  void returnToEventLoop() throws IOException {
    try {
      // On the loop, Quarkus would wait for a form on the connection, which has been read already.
      for (FormBodyHandler form : ahead(FormBodyHandler.class).toList()) {
        form.handle(context);
      }
      if (ahead(NonBlockingHandler.class).findAny().isEmpty()) {
        NonBlockingHandler.INSTANCE.handle(context);
      }
    } catch (IOException | RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  /** Does for this method what {@code @Cancellable(false)} does. */
  void outliveHangUps() {
    ahead(AbstractCancellableServerRestHandler.class).forEach(stage -> stage.setCancellable(false));
  }

  /** Whether a check that needs the form or the method's arguments has yet to be made. */
  boolean hasLateChecks() {
    return ahead(ServerRestHandler.class)
            .anyMatch(
                stage ->
                    stage instanceof ResourceRequestFilterHandler
                        || stage.getClass().getName().contains(".security."))
        && ahead(InvocationHandler.class).findAny().isPresent();
  }

  private <T> Stream<T> ahead(Class<T> kind) {
    return Stream.of(context.getHandlers())
        .skip(context.getPosition())
        .filter(kind::isInstance)
        .map(kind::cast);
  }
}
