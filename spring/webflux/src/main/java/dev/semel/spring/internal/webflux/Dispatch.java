package dev.semel.spring.internal.webflux;

import dev.semel.spring.internal.web.MappedHandler;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.context.ApplicationContext;
import org.springframework.core.annotation.AnnotationAwareOrderComparator;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.web.ErrorResponse;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.ServerWebExchangeDecorator;
import org.springframework.web.server.WebExceptionHandler;
import org.springframework.web.util.pattern.PathPattern;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * What stands behind the filter: the handler mappings that the dispatcher asks and the exception
 * handlers, each in their order and without Semel's own.
 */
record Dispatch(List<HandlerMapping> mappings, List<WebExceptionHandler> errorHandlers) {
  static Dispatch of(ApplicationContext context) {
    return new Dispatch(
        BeanFactoryUtils.beansOfTypeIncludingAncestors(context, HandlerMapping.class, true, false)
            .values()
            .stream()
            .filter(mapping -> !(mapping instanceof HandlerWatch.FirstMapping))
            .sorted(AnnotationAwareOrderComparator.INSTANCE)
            .toList(),
        context
            .getBeanProvider(WebExceptionHandler.class)
            .orderedStream()
            .filter(handler -> !(handler instanceof ErrorRecorder))
            .toList());
  }

  /** Each controller method, with what it is mapped to. */
  List<MappedHandler> handlers() {
    return ofControllers()
        .flatMap(mapping -> mapping.getHandlerMethods().entrySet().stream())
        .map(
            entry ->
                new MappedHandler(
                    entry.getValue(),
                    entry.getKey().getPatternsCondition().getPatterns().stream()
                        .map(PathPattern::getPatternString)
                        .collect(Collectors.toSet()),
                    entry.getKey().getMethodsCondition().getMethods()))
        .toList();
  }

  /** Finds the handler as the dispatcher does, which also applies CORS to the response. */
  Mono<Object> find(ServerWebExchange exchange) {
    return Flux.fromIterable(mappings).concatMap(mapping -> mapping.getHandler(exchange), 0).next();
  }

  /** Finds the controller method, and leaves no trace on the exchange. It never reads the body. */
  Mono<HandlerMethod> findController(ServerWebExchange exchange) {
    var scratch = new ScratchExchange(exchange);
    return Flux.fromStream(this::ofControllers)
        .concatMap(mapping -> mapping.getHandler(scratch), 0)
        .next()
        .ofType(HandlerMethod.class)
        // The dispatcher will refuse these too. Anything else must not pass unguarded.
        .onErrorComplete(ErrorResponse.class::isInstance);
  }

  private Stream<RequestMappingHandlerMapping> ofControllers() {
    return mappings.stream()
        .filter(RequestMappingHandlerMapping.class::isInstance)
        .map(RequestMappingHandlerMapping.class::cast);
  }

  private static final class ScratchExchange extends ServerWebExchangeDecorator {
    private final Map<String, Object> attributes;
    private final ServerHttpResponse response;

    ScratchExchange(ServerWebExchange exchange) {
      super(exchange);
      attributes = new HashMap<>(exchange.getAttributes());
      var headers = new HttpHeaders();
      // With this set, a mapping does not check the origin, and so hides no handler.
      headers.setAccessControlAllowOrigin("*");
      response =
          new ServerHttpResponseDecorator(exchange.getResponse()) {
            @Override
            public HttpHeaders getHeaders() {
              return headers;
            }

            @Override
            public boolean setStatusCode(@Nullable HttpStatusCode status) {
              return false;
            }
          };
    }

    @Override
    public Map<String, Object> getAttributes() {
      return attributes;
    }

    @Override
    public ServerHttpResponse getResponse() {
      return response;
    }
  }
}
