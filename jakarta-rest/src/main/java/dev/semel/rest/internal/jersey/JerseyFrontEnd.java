package dev.semel.rest.internal.jersey;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.semel.Attempt;
import dev.semel.internal.http.Route;
import dev.semel.internal.http.StoredResponse;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.SettingException;
import dev.semel.rest.internal.Guard;
import dev.semel.rest.internal.GuardedRun;
import dev.semel.rest.internal.Hooks;
import dev.semel.rest.internal.OnCall;
import dev.semel.rest.internal.OperatorsResource;
import dev.semel.rest.internal.Passage;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ContainerResponseFilter;
import jakarta.ws.rs.core.FeatureContext;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.util.function.Supplier;
import org.glassfish.jersey.InjectionManagerProvider;
import org.glassfish.jersey.internal.inject.AbstractBinder;
import org.glassfish.jersey.internal.inject.InjectionManager;
import org.glassfish.jersey.server.CloseableService;
import org.glassfish.jersey.server.ContainerRequest;
import org.glassfish.jersey.server.internal.process.MappableException;
import org.glassfish.jersey.server.monitoring.ApplicationEvent;
import org.glassfish.jersey.server.monitoring.ApplicationEventListener;
import org.glassfish.jersey.server.monitoring.RequestEvent;
import org.glassfish.jersey.server.monitoring.RequestEventListener;
import org.glassfish.jersey.server.spi.internal.ResourceMethodInvocationHandlerProvider;
import org.jspecify.annotations.Nullable;

/** Ties the guard to the life of a Jersey application, and of each of its requests. */
public final class JerseyFrontEnd
    implements ApplicationEventListener, ContainerRequestFilter, ContainerResponseFilter {
  private final JerseyHandlers handlers = new JerseyHandlers();
  private final Config config;
  private final Hooks hooks;
  private final InjectionManager injections;
  private final Invocations invocations;
  private final JerseyWires wires;
  private volatile @Nullable Guard guard;

  private JerseyFrontEnd(Config config, Hooks hooks, InjectionManager injections) {
    this.config = config;
    this.hooks = hooks;
    this.injections = injections;
    invocations = new Invocations(injections);
    wires = new JerseyWires(injections);
  }

  public static void register(FeatureContext context, Config config, Hooks hooks) {
    InjectionManager injections = InjectionManagerProvider.getInjectionManager(context);
    var frontEnd = new JerseyFrontEnd(config, hooks, injections);
    context.register(frontEnd, Guard.INNERMOST);
    context.register(new HeldWriter.FailureWatch(), 1);
    if (hooks.operators != null) {
      context.register(OperatorsResource.class);
    }
    context.register(
        new AbstractBinder() {
          @Override
          protected void configure() {
            bind(frontEnd.invocations)
                .to(ResourceMethodInvocationHandlerProvider.class)
                .ranked(Guard.INNERMOST);
            bind(new OnCall(frontEnd::guard, hooks.operators, hooks.operatorsOnlyRead))
                .to(OnCall.class);
            Supplier<Attempt> attempts =
                () -> Passage.attemptOf(injections.getInstance(ContainerRequest.class));
            bindFactory(attempts).to(Attempt.class);
          }
        });
  }

  @Override
  public void onEvent(ApplicationEvent event) {
    Guard open = guard;
    if (event.getType() == ApplicationEvent.Type.INITIALIZATION_APP_FINISHED) {
      String name = requireNonNullElse(event.getResourceConfig().getApplicationName(), "");
      guard = new Guard(config, hooks, name, handlers.readAll(event.getResourceModel()));
    } else if (event.getType() == ApplicationEvent.Type.DESTROY_FINISHED && open != null) {
      open.close();
    }
  }

  @Override
  public RequestEventListener onRequest(RequestEvent start) {
    return JerseyFrontEnd::onRequestEvent;
  }

  @Override
  public void filter(ContainerRequestContext context) throws IOException {
    var request = (ContainerRequest) context;
    var method = request.getUriInfo().getMatchedResourceMethod();
    Guard open = guard();
    Route route =
        method == null ? null : open.routeOf(handlers.of(method), request, () -> wires.of(request));
    if (route == null) {
      return;
    }
    // A servlet's attributes are a request's properties. The filter's claim would refuse this one.
    if (request.getProperty(Attempt.class.getName()) != null) {
      throw new SettingException(
          "IdempotencyFilter and IdempotencyFeature both guard "
              + route.name()
              + ". Remove the filter.");
    }
    Passage passage;
    try {
      passage = open.admit(route, request, wires.of(request));
    } finally {
      Passage attached = Passage.of(request);
      if (attached != null) {
        injections.getInstance(CloseableService.class).add(attached::close);
      }
    }
    GuardedRun run = passage.run();
    StoredResponse answer = passage.answer();
    if (run != null) {
      request.setWriter(new HeldWriter(request, run));
      if (invocations.watches(requireNonNull(method).getInvocable())) {
        run.watchEntry();
      }
    } else if (answer != null) {
      request.setWriter(new AnswerWriter(request, answer));
      request.abortWith(Response.status(answer.status()).build());
    }
  }

  @Override
  public void filter(ContainerRequestContext request, ContainerResponseContext response) {
    GuardedRun run = Passage.runOf(request);
    if (run != null) {
      run.responded(response, other -> 0);
    }
  }

  /** The exception that Jersey has wrapped, so that mappers get it. */
  static Throwable unwrap(Throwable thrown) {
    return thrown instanceof MappableException && thrown.getCause() != null
        ? thrown.getCause()
        : thrown;
  }

  private Guard guard() {
    return requireNonNull(guard, "Semel has not started");
  }

  private static void onRequestEvent(RequestEvent event) {
    ContainerRequest request = event.getContainerRequest();
    if (event.getType() == RequestEvent.Type.ON_EXCEPTION) {
      GuardedRun run =
          request.getResponseWriter() instanceof HeldWriter writer
              ? writer.run()
              : Passage.runOf(request);
      if (run != null) {
        run.threw(unwrap(event.getException()));
      }
    } else if (event.getType() == RequestEvent.Type.FINISHED
        && request.getResponseWriter() instanceof HeldWriter writer) {
      writer.requestFinished();
    }
  }
}
