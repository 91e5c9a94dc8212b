package dev.semel.spring.ledger;

import static java.util.Objects.requireNonNullElse;

import dev.semel.ResumeContext;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Map;
import org.hibernate.context.spi.CurrentTenantIdentifierResolver;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Accounts under JPA, in tenants that an interceptor takes from {@code X-Tenant}. */
@AutoConfigurationPackage
public class Ledger implements WebMvcConfigurer {
  public static final String SCHEMA =
      """
      create table account (id int primary key, iban varchar(40) unique, balance int, version bigint, tenant text);
      create table card (id int primary key, digits text, account int);
      create table note (text varchar(200) unique);
      """;
  public static final String ROWS =
      """
      delete from account; delete from card; delete from note;
      insert into account values (1, 'DE01', 100, 0, 'main'), (2, 'DE02', 100, 0, 'main');
      insert into card values (1, '4242', 1);
      """;
  public static final String RESOLVER =
      "spring.jpa.properties.hibernate.tenant_identifier_resolver=" + Tenants.class.getName();

  private static final ThreadLocal<String> TENANT = ThreadLocal.withInitial(() -> "main");

  public static class Tenants implements CurrentTenantIdentifierResolver<String> {
    @Override
    public String resolveCurrentTenantIdentifier() {
      return tenant();
    }

    @Override
    public boolean validateExistingCurrentSessions() {
      return false;
    }
  }

  /** Carries the tenant to resumed runs. */
  public static class Carried implements ResumeContext {
    @Override
    public Map<String, String> capture() {
      return Map.of("tenant", tenant());
    }

    @Override
    public AutoCloseable restore(Map<String, String> captured) {
      String own = tenant();
      TENANT.set(captured.get("tenant"));
      return () -> TENANT.set(own);
    }
  }

  public static String tenant() {
    return TENANT.get();
  }

  @Override
  public void addInterceptors(InterceptorRegistry registry) {
    registry
        .addInterceptor(
            new HandlerInterceptor() {
              @Override
              public boolean preHandle(
                  HttpServletRequest request, HttpServletResponse response, Object handler) {
                TENANT.set(requireNonNullElse(request.getHeader("X-Tenant"), "main"));
                return true;
              }

              @Override
              public void afterCompletion(
                  HttpServletRequest request,
                  HttpServletResponse response,
                  Object handler,
                  Exception failure) {
                TENANT.remove();
              }
            })
        .order(-1);
  }
}
