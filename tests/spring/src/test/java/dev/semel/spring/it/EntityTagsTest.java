package dev.semel.spring.it;

import static jakarta.persistence.LockModeType.OPTIMISTIC_FORCE_INCREMENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.concurrency.IfMatch;
import dev.semel.rig.Database;
import dev.semel.rig.PostgresServer;
import dev.semel.spring.VersionedEntities;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.LockModeType;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.Version;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.transaction.support.TransactionTemplate;

/** The tag of an update is the one that the next read gives. */
class EntityTagsTest {
  @MappedSuperclass
  abstract static class Row {
    @Id int id;
    int stock;

    abstract Object version();
  }

  @Entity(name = "counted")
  static class Counted extends Row {
    @Version short version;

    @Override
    Object version() {
      return version;
    }
  }

  @Entity(name = "stamped")
  static class Stamped extends Row {
    @Version Timestamp version;

    @Override
    Object version() {
      return version;
    }
  }

  /** Its column keeps fewer digits than the provider makes. */
  @Entity(name = "coarse")
  static class Coarse extends Row {
    @Version Instant version;

    @Override
    Object version() {
      return version;
    }
  }

  private static final Database database =
      PostgresServer.shared()
          .newDatabase(
              """
              create table counted as select 1 id, 0 stock, 0::smallint as version;
              create table stamped as select 1 id, 0 stock, localtimestamp as version;
              create table coarse as select 1 id, 0 stock, now()::timestamptz(3) as version\
              """);

  @AutoClose
  private static final App app =
      App.plain(
          List.of(Warehouse.class), "features=jpa", "spring.datasource.url=" + database.url());

  private final TransactionTemplate transaction = app.bean(TransactionTemplate.class);
  private final EntityManager entities =
      SharedEntityManagerCreator.createSharedEntityManager(app.bean(EntityManagerFactory.class));

  static Stream<Arguments> updates() {
    return Stream.concat(
        Stream.of(Arguments.of(Coarse.class, "change"), Arguments.of(Coarse.class, "force")),
        Stream.of(Counted.class, Stamped.class)
            .flatMap(
                type ->
                    Stream.of("change", "force", "force change", "preload", "preload change", "now")
                        .map(steps -> Arguments.of(type, steps))));
  }

  @ParameterizedTest
  @MethodSource("updates")
  void nextReadHasTheSameTag(Class<? extends Row> type, String steps) {
    String before = read(type);

    String after = update(type, before, steps);

    assertThat(after).isEqualTo(read(type)).isNotEqualTo(before);
    assertThatThrownBy(() -> update(type, before, steps)).hasMessageStartingWith("precondition-f");
    assertThat(update(type, after, "nothing")).isEqualTo(after);
  }

  private String read(Class<? extends Row> type) {
    return IfMatch.etag(entities.find(type, 1).version());
  }

  private String update(Class<? extends Row> type, String tag, String steps) {
    Consumer<Row> change =
        row -> {
          if (steps.contains("force")) {
            entities.lock(row, OPTIMISTIC_FORCE_INCREMENT);
          }
          if (steps.contains("now")) {
            entities.lock(row, LockModeType.PESSIMISTIC_FORCE_INCREMENT);
          }
          if (steps.contains("change")) {
            row.stock++;
          }
        };
    return transaction.execute(
        status -> {
          if (steps.contains("preload")) {
            entities.find(type, 1, OPTIMISTIC_FORCE_INCREMENT);
          }
          return VersionedEntities.update(entities, type, 1, IfMatch.parse(tag), change).etag();
        });
  }
}
