package dev.semel.spring.internal.web;

import java.util.List;

/** Names Spring Security's checks without loading its classes. */
public final class MethodSecurity {
  /** The interceptors that {@code @EnableMethodSecurity} runs before a method. */
  public static final List<String> BEANS =
      List.of(
          "preAuthorizeAuthorizationMethodInterceptor",
          "securedAuthorizationMethodInterceptor",
          "jsr250AuthorizationMethodInterceptor");

  private MethodSecurity() {}
}
