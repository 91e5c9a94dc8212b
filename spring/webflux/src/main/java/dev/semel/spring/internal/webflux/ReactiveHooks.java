package dev.semel.spring.internal.webflux;

import static java.util.Objects.requireNonNullElse;

import dev.semel.Attempt;
import dev.semel.internal.run.Inquiry;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.Setting;
import dev.semel.internal.settings.SettingException;
import dev.semel.internal.settings.Settings;
import dev.semel.servlet.CallerResolver;
import dev.semel.servlet.Finding;
import dev.semel.servlet.ProblemWriter;
import dev.semel.servlet.Reconciler;
import dev.semel.servlet.internal.PublicForms;
import dev.semel.spring.reactive.ReactiveCallerResolver;
import dev.semel.spring.reactive.ReactiveProblemWriter;
import dev.semel.spring.reactive.ReactiveReconciler;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** The application's hooks: each is a bean, or a class that a setting names. */
record ReactiveHooks(
    @Nullable ReactiveCallerResolver callerResolver,
    ReactiveProblemWriter problemWriter,
    @Nullable ReactiveReconciler reconciler) {
  static final ReactiveHooks NONE = new ReactiveHooks(null, ReactiveProblemWriter.json(), null);

  static ReactiveHooks of(ApplicationContext context, Config config) {
    return new ReactiveHooks(
        find(
            ReactiveCallerResolver.class,
            CallerResolver.class,
            Settings.CALLER_RESOLVER,
            context,
            config),
        requireNonNullElse(
            find(
                ReactiveProblemWriter.class,
                ProblemWriter.class,
                Settings.PROBLEM_WRITER,
                context,
                config),
            ReactiveProblemWriter.json()),
        find(ReactiveReconciler.class, Reconciler.class, Settings.RECONCILER, context, config));
  }

  /** How the engine asks the reconciler, which runs in the request's context. */
  @Nullable Inquiry inquiry(ServerWebExchange exchange, ContextView context) {
    ReactiveReconciler hook = reconciler;
    if (hook == null) {
      return null;
    }
    return new Inquiry() {
      @Override
      public Inquiry.Answer ask(Attempt attempt) {
        throw new UnsupportedOperationException("An event loop cannot wait for the answer");
      }

      @Override
      public CompletionStage<Inquiry.Answer> start(Attempt attempt) {
        return Mono.defer(() -> hook.reconcile(attempt, exchange))
            .defaultIfEmpty(Finding.unknown())
            .map(PublicForms::answerOf)
            .contextWrite(context)
            .toFuture();
      }
    };
  }

  private static <T> @Nullable T find(
      Class<T> type,
      Class<?> servletForm,
      Setting<String> setting,
      ApplicationContext context,
      Config config) {
    T bean = context.getBeanProvider(type).getIfAvailable();
    T hook = bean != null ? bean : config.hook(setting, type);
    String[] unused = context.getBeanNamesForType(servletForm);
    if (hook == null && unused.length > 0) {
      throw new SettingException(
          "The bean '%s' is a %s, which has no effect on WebFlux. Make it a %s."
              .formatted(unused[0], servletForm.getSimpleName(), type.getName()));
    }
    return hook;
  }
}
