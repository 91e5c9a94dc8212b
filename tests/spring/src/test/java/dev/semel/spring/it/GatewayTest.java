package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Http;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.cloud.gateway.server.mvc.filter.BeforeFilterFunctions;
import org.springframework.cloud.gateway.server.mvc.handler.HandlerFunctions;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

/** The starter inside Spring Cloud Gateway MVC, whose form filter stands in front. */
class GatewayTest {
  @RestController
  static class Upstream {
    @Autowired App.Runs runs;

    @PostMapping("/orders")
    String echo(HttpServletRequest request) throws IOException {
      return runs.next() + " ?" + request.getQueryString() + " " + request.getReader().readLine();
    }
  }

  static class Gateway {
    @Bean
    RouterFunction<ServerResponse> route(Environment environment) {
      return RouterFunctions.route()
          .POST("/orders", HandlerFunctions.http())
          .before(BeforeFilterFunctions.uri(environment.getRequiredProperty("upstream")))
          .build();
    }
  }

  @Test
  void formReachesTheUpstreamAsItCame() {
    try (App upstream = new App(Upstream.class);
        App gateway =
            new App(
                Gateway.class,
                "features=gateway",
                "semel.paths=/**",
                "upstream=http://127.0.0.1:" + upstream.port())) {
      Http request = gateway.post("/orders").form("a=1");

      assertThat(request.send().text()).isEqualTo("run 1 ?null a=1");
      assertThat(App.outcomes(request, request.form("a=2")))
          .containsExactly("200 replay", "422 key-reused");
      assertThat(upstream.runs()).isEqualTo(1);
    }
  }
}
