package dev.semel.servlet.internal.container;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.servlet.IdempotencyFilter;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.ServletContext;
import java.lang.reflect.Proxy;
import org.junit.jupiter.api.Test;

class OldServletTest {
  @Test
  void servlet5StopsStartUp() {
    FilterConfig config = answering(FilterConfig.class, answering(ServletContext.class, 5));
    assertThatThrownBy(() -> new IdempotencyFilter().init(config))
        .hasMessageContaining("needs Servlet 6.0");
  }

  /** An object whose every method gives this answer. */
  private static <T> T answering(Class<T> type, Object answer) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> answer));
  }
}
