package dev.semel.spring.internal.checks;

/** What serves the application's requests. */
enum Stack {
  NONE,
  SERVLET,
  REACTIVE;

  static final String NO_WEBFLUX =
      "Semel cannot guard requests in a WebFlux application. Use Spring MVC, or guard the work with"
          + " @RunOnce on a blocking method.";
}
