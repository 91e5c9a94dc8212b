package dev.semel.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.rig.RedisServer;
import dev.semel.servlet.IdempotencyFilter;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import java.lang.reflect.Proxy;
import java.util.Collections;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Two web applications on one store. */
class NamespaceOwnerTest extends SiteTest {
  private final RedisServer redis = closing(RedisServer.start());

  private static <T> T answering(Class<T> type, Map<String, Object> answers) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> answers.get(method.getName())));
  }

  private void deploy(String contextPath, String... settings) throws ServletException {
    IdempotencyFilter filter = Site.settings(settings).store(redis.url()).build();
    closing(filter::destroy);
    filter.init(
        answering(
            FilterConfig.class,
            Map.of(
                "getServletContext",
                answering(
                    ServletContext.class,
                    Map.of(
                        "getContextPath",
                        contextPath,
                        "getServerInfo",
                        "a stand-in",
                        "getMajorVersion",
                        6)),
                "getInitParameterNames",
                Collections.emptyEnumeration())));
  }

  @Test
  void secondApplicationStopsUnlessItHasChosenItsNamespace() throws ServletException {
    deploy("/shop");
    deploy("/shop");

    assertThatThrownBy(() -> deploy("/bank"))
        .isInstanceOf(ServletException.class)
        .hasMessageContainingAll("/shop", "/bank", "'namespace'", "namespace=semel");
    deploy("/bank", "namespace=bank");
    deploy("/bank", "namespace=semel");
    assertThat(redis.records()).isOne();
  }
}
