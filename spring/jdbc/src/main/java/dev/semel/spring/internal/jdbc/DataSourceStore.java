package dev.semel.spring.internal.jdbc;

import dev.semel.internal.settings.SettingException;
import dev.semel.internal.transaction.DatabaseFamily;
import dev.semel.mysql.MySqlStore;
import dev.semel.postgres.PostgresStore;
import dev.semel.spring.internal.ClassPath;
import dev.semel.store.Store;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.context.ApplicationContext;

/**
 * Opens the store that suits the application's database. That may be down at start-up, so it is
 * asked what it is only if nothing else tells. A store checks on its first connection in any case.
 */
final class DataSourceStore {
  private static final String POSTGRES = "dev.semel:semel-postgres-store";
  private static final String MYSQL = "dev.semel:semel-mysql-store";

  private DataSourceStore() {}

  static Store open(ApplicationContext context, boolean createSchema) {
    DataSource dataSource = context.getBeanProvider(DataSource.class).getIfUnique();
    if (dataSource == null) {
      throw new SettingException(
          "semel.store=datasource needs one DataSource bean, or a primary one. Set"
              + " spring.datasource.url, or define a Store bean.");
    }
    boolean hasPostgres = ClassPath.has("dev.semel.postgres.PostgresStore");
    boolean hasMySql = ClassPath.has("dev.semel.mysql.MySqlStore");
    DatabaseFamily family = familyOfUrl(urlOf(dataSource));
    if (family == DatabaseFamily.OTHER) {
      family =
          hasPostgres == hasMySql
              ? ask(dataSource, context.getEnvironment().getProperty("spring.datasource.url"))
              : hasPostgres ? DatabaseFamily.POSTGRESQL : DatabaseFamily.MYSQL;
    }
    if (family == DatabaseFamily.POSTGRESQL) {
      require(hasPostgres, "PostgreSQL", POSTGRES);
      return PostgresStore.builder(dataSource).createSchema(createSchema).build();
    }
    require(hasMySql, "MySQL or MariaDB", MYSQL);
    return MySqlStore.builder(dataSource).createSchema(createSchema).build();
  }

  private static void require(boolean present, String database, String artifact) {
    if (!present) {
      throw new SettingException(
          "semel.store=datasource leads to " + database + ", and needs the dependency " + artifact);
    }
  }

  /** Pools have this property under one name or the other, and no type in common that says so. */
  private static @Nullable String urlOf(DataSource dataSource) {
    BeanWrapper properties = PropertyAccessorFactory.forBeanPropertyAccess(dataSource);
    return Stream.of("jdbcUrl", "url")
        .filter(properties::isReadableProperty)
        .map(properties::getPropertyValue)
        .filter(Objects::nonNull)
        .map(Object::toString)
        .findFirst()
        .orElse(null);
  }

  /** Only the scheme counts, which may have several parts, as in {@code jdbc:p6spy:mysql:}. */
  private static DatabaseFamily familyOfUrl(@Nullable String url) {
    return url == null || !url.contains("://")
        ? DatabaseFamily.OTHER
        : DatabaseFamily.named(url.substring(0, url.indexOf("://")));
  }

  private static DatabaseFamily ask(DataSource dataSource, @Nullable String configuredUrl) {
    try (Connection connection = dataSource.getConnection()) {
      DatabaseFamily family = DatabaseFamily.of(connection);
      if (family == DatabaseFamily.OTHER) {
        throw new SettingException(
            "semel.store=datasource leads to %s, and needs PostgreSQL with %s, or MySQL or MariaDB with %s. Otherwise set it to a Redis URL, or for tests and a single JVM to 'memory'."
                .formatted(connection.getMetaData().getDatabaseProductName(), POSTGRES, MYSQL));
      }
      return family;
    } catch (SQLException e) {
      DatabaseFamily family = familyOfUrl(configuredUrl);
      if (family == DatabaseFamily.OTHER) {
        throw new SettingException(
            "semel.store=datasource cannot tell which database it has, as that does not answer. Depend on exactly one of %s and %s, or define a Store bean."
                .formatted(POSTGRES, MYSQL),
            e);
      }
      return family;
    }
  }
}
