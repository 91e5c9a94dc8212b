package dev.semel.spring.internal.methods;

import dev.semel.internal.engine.Engine;
import dev.semel.internal.settings.SettingException;
import dev.semel.spring.internal.BeanProperties;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;

/**
 * Finds what chooses a tenant by the thread. It goes by names, as the application need not have
 * these classes.
 */
final class Tenancy {
  private static final List<String> TYPES =
      List.of(
          "org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource",
          "org.springframework.r2dbc.connection.lookup.AbstractRoutingConnectionFactory",
          "org.hibernate.context.spi.CurrentTenantIdentifierResolver");
  private static final String RESOLVER_PROPERTY = "hibernate.tenant_identifier_resolver";

  private Tenancy() {}

  /**
   * Throws {@link SettingException} if two tenants might give an operation the same key, and get
   * one result.
   */
  static void requireScope(String scope, ApplicationContext context) {
    if (!scope.isBlank() && !scope.strip().equalsIgnoreCase("global")) {
      throw new SettingException("'scope' can only be 'global'");
    }
    boolean matters = scope.isBlank() && context.getBeanNamesForType(Engine.class).length > 0;
    String sign =
        matters
            ? signIn((ConfigurableListableBeanFactory) context.getAutowireCapableBeanFactory())
            : null;
    if (sign != null) {
      throw new SettingException(
          "the application has %s, and two tenants with the same key would get one result. Put the tenant into the key, unless that is unique among all tenants already, and then add scope = \"global\"."
              .formatted(sign));
    }
  }

  /** Names the first such thing, or gives null. */
  static @Nullable String signIn(ConfigurableListableBeanFactory beans) {
    for (String type : TYPES) {
      if (!beansOf(beans, type).isEmpty()) {
        return "a bean of type " + ClassUtils.getShortName(type);
      }
    }
    for (Object source : beansOf(beans, DataSource.class.getName())) {
      for (Object inner = source;
          inner != null;
          inner = BeanProperties.read(inner, "targetDataSource")) {
        if (BeanProperties.read(inner, "resolvedDataSources") != null) {
          return "a routing data source";
        }
      }
    }
    for (Object factory : beansOf(beans, "jakarta.persistence.EntityManagerFactory")) {
      if (BeanProperties.read(factory, "properties") instanceof Map<?, ?> properties
          && properties.containsKey(RESOLVER_PROPERTY)) {
        return "a " + RESOLVER_PROPERTY;
      }
    }
    return null;
  }

  private static Collection<?> beansOf(ConfigurableListableBeanFactory beans, String type) {
    ClassLoader loader = beans.getBeanClassLoader();
    return ClassUtils.isPresent(type, loader)
        ? beans.getBeansOfType(ClassUtils.resolveClassName(type, loader)).values()
        : List.of();
  }
}
