package dev.semel.spring.internal.web;

import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.aop.Advisor;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.context.ApplicationContext;

/**
 * The checks that Spring Security makes before a method. They are found without loading its
 * classes.
 */
public record MethodSecurity(List<PointcutAdvisor> checks) {
  /** Those of {@code @EnableMethodSecurity}, whose own classes do not show what they are. */
  private static final List<String> BEANS =
      List.of(
          "preAuthorizeAuthorizationMethodInterceptor",
          "securedAuthorizationMethodInterceptor",
          "jsr250AuthorizationMethodInterceptor");

  private static final String BEFORE_METHOD =
      "org.springframework.security.authorization.method.AuthorizationManagerBefore";

  /** The standard checks, and those that the application has declared as advisors of its own. */
  public static MethodSecurity of(ApplicationContext context) {
    Stream<Object> standard = BEANS.stream().filter(context::containsBean).map(context::getBean);
    Stream<Advisor> own =
        context
            .getBeanProvider(Advisor.class)
            .orderedStream()
            .filter(advisor -> advisor.getAdvice().getClass().getName().startsWith(BEFORE_METHOD));
    return new MethodSecurity(
        Stream.concat(standard, own)
            .distinct()
            .filter(PointcutAdvisor.class::isInstance)
            .map(PointcutAdvisor.class::cast)
            .toList());
  }

  public List<PointcutAdvisor> checksOf(Method method, Class<?> type) {
    return checks.stream()
        .filter(
            check ->
                check.getPointcut().getClassFilter().matches(type)
                    && check.getPointcut().getMethodMatcher().matches(method, type))
        .toList();
  }
}
