package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Http;
import dev.semel.rig.Tier;
import dev.semel.rig.Wait;
import dev.semel.servlet.Records;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.core.MethodParameter;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.http.server.ServerHttpRequest;
import org.springframework.http.server.ServerHttpResponse;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyAdvice;

/** On Spring MVC, a status that other code sets after the handler is not the handler's word. */
@Tag(Tier.QUICK)
class AfterTheHandlerTest {
  @AutoClose static final App app = new App(List.of(Api.class, Limiter.class), "semel.paths=/**");

  @RestController
  static class Api {
    @Autowired App.Runs runs;

    @PostMapping("/entity/{status}")
    ResponseEntity<String> entity(@PathVariable int status) {
      return ResponseEntity.status(status).body(runs.next());
    }

    @PostMapping("/later/{status}")
    Callable<ResponseEntity<String>> later(@PathVariable int status) {
      return () -> entity(status);
    }

    @PostMapping("/void/{status}")
    void plain(@PathVariable int status, HttpServletResponse response) {
      runs.next();
      response.setStatus(status);
    }

    @PostMapping("/error/{status}")
    void error(@PathVariable int status, HttpServletResponse response) throws IOException {
      runs.next();
      response.sendError(status);
    }

    @PostMapping("/problem/{status}")
    ProblemDetail problem(@PathVariable int status) {
      runs.next();
      return ProblemDetail.forStatus(status);
    }

    @PostMapping("/view/{status}")
    ModelAndView view(@PathVariable int status) {
      runs.next();
      var page = new ModelAndView((model, request, response) -> {});
      page.setStatus(HttpStatus.valueOf(status));
      return page;
    }

    @PostMapping("/annotated")
    @ResponseStatus(HttpStatus.TOO_MANY_REQUESTS)
    String annotated() {
      return runs.next();
    }

    @PostMapping("/forward")
    ModelAndView forward() {
      runs.next();
      return new ModelAndView("forward:/busy");
    }

    @PostMapping("/busy")
    ResponseEntity<String> busy() {
      return ResponseEntity.status(429).build();
    }
  }

  /** Answers 429 at the place that the query names. */
  @ControllerAdvice
  static class Limiter implements WebMvcConfigurer, HandlerInterceptor, ResponseBodyAdvice<Object> {
    @Override
    public void addInterceptors(InterceptorRegistry registry) {
      registry.addInterceptor(this);
    }

    @Override
    public boolean preHandle(
        HttpServletRequest request, HttpServletResponse response, Object handler) {
      boolean refuses =
          request.getDispatcherType() == DispatcherType.ASYNC
              && "dispatch".equals(request.getQueryString());
      if (refuses) {
        response.setStatus(429);
      }
      return !refuses;
    }

    @Override
    public void postHandle(
        HttpServletRequest request,
        HttpServletResponse response,
        Object handler,
        ModelAndView view) {
      if ("post".equals(request.getQueryString())) {
        response.setStatus(429);
      }
    }

    @Override
    public boolean supports(
        MethodParameter type, Class<? extends HttpMessageConverter<?>> converter) {
      return true;
    }

    @Override
    public Object beforeBodyWrite(
        Object body,
        MethodParameter type,
        MediaType media,
        Class<? extends HttpMessageConverter<?>> converter,
        ServerHttpRequest request,
        ServerHttpResponse response) {
      if ("advice".equals(request.getURI().getQuery())) {
        response.setStatusCode(HttpStatus.TOO_MANY_REQUESTS);
      }
      return body;
    }
  }

  @ParameterizedTest
  @CsvSource({
    "/later/201?dispatch",
    "/later/201?advice",
    "/entity/201?advice",
    "/void/201?post",
    "/forward"
  })
  void refusalAfterTheWorkKeepsTheKeyAndIsListed(String path) {
    int before = listed();

    assertThat(app.twice(app.post(path)).status()).isEqualTo(429);
    Wait.until(() -> listed() == before + 1);
  }

  @ParameterizedTest
  @CsvSource({
    "/entity/429",
    "/later/429",
    "/void/429",
    "/error/429",
    "/problem/429",
    "/view/429",
    "/annotated"
  })
  void handlersOwnRefusalFreesTheKeyInEachOfItsForms(String path) {
    int before = app.runs();
    Http request = app.post(path);

    assertThat(App.outcomes(request, request)).containsExactly("429", "429");
    assertThat(app.runs() - before).isEqualTo(2);
  }

  @Test
  void uploadThatCannotBeReadGetsTheErrorPage() {
    Http request = app.post("/entity/201").body("multipart/form-data", new byte[10]);

    assertThat(request.send().text()).contains("\"path\":\"/entity/201\"");
  }

  private static int listed() {
    return app.bean(Records.class).unsettled(null, 100).records().size();
  }
}
