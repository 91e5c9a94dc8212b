package dev.semel.concurrency;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.rig.Wait;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass(name = "{0}")
@ValueSource(strings = {"memory", "redis", "postgres", "mysql"})
class EditLocksTest {
  private static Shop shop;
  private static Nodes nodes;

  @org.junit.jupiter.params.Parameter String kind;

  private final String product = UUID.randomUUID().toString();
  private final EditLocks here = nodes.editLocks(0);
  private final EditLocks there = nodes.editLocks(1);

  @BeforeParameterizedClassInvocation
  static void start(String kind) {
    shop = Shop.forStore(kind);
    nodes = new Nodes(kind, shop.pools, Duration.ofSeconds(30));
  }

  @AfterParameterizedClassInvocation
  static void stop() {
    nodes.close();
    shop.close();
  }

  private String write(String token) {
    RefusalException refusal =
        IfMatchTest.refusal(
            () -> there.forWrite(product, token).inTransaction(shop.pools.get(1), Shop::takeOne));
    return refusal == null ? "written" : refusal.problem().code();
  }

  @Test
  void onlyTheHolderWritesAndThatFreesTheLock() {
    String token = here.acquire(product).lockToken();

    assertThat(
            Long.parseLong(
                IfMatchTest.refusal(() -> there.acquire(product)).headers().get("Retry-After")))
        .isBetween(200L, 300L);
    assertThat(IfMatchTest.refusal(() -> there.release(product, "wrong")).problem().code())
        .isEqualTo("locked");
    assertThat(IfMatchTest.refusal(() -> there.renew(product, "wrong")).problem().code())
        .isEqualTo("locked");
    assertThat(Stream.of(null, "", "wrong", " " + token, token, null).map(this::write))
        .containsExactly("locked", "locked", "locked", "written", "lock-expired", "written");
  }

  @Test
  void failedWriteKeepsTheLockUntilItIsReleased() {
    String token = here.acquire(product).lockToken();
    assertThatThrownBy(
            () ->
                there
                    .forWrite(product, token)
                    .inTransaction(
                        shop.pools.get(1), connection -> Shop.read(connection, "nonsense here")))
        .isInstanceOf(SQLException.class);
    assertThat(write(null)).isEqualTo("locked");

    there.release(product, token);
    there.release(product, token);

    assertThat(write(null)).isEqualTo("written");
  }

  @Test
  void renewedLockStaysAndExpiredOneIsNeverRevived() {
    EditLocks brief = here.lasting(Duration.ofSeconds(1));
    String kept = brief.acquire("other " + product).lockToken();
    here.renew("other " + product, kept);
    String token = brief.acquire(product).lockToken();

    until(() -> write(null).equals("written"));

    assertThat(write(token)).isEqualTo("lock-expired");
    assertThat(IfMatchTest.refusal(() -> here.renew(product, token)).problem().code())
        .isEqualTo("lock-expired");
    assertThat(here.renew("other " + product, kept).lockToken()).isEqualTo(kept);
  }

  @Test
  void noLockIsGrantedWhileWriteWithoutTokenIsUncommitted() throws SQLException {
    long before = shop.stock();
    try (Locks impatient = Locks.on(nodes.stores.get(0)).wait(Duration.ofMillis(50)).build()) {
      there
          .forWrite(product, null)
          .inTransaction(
              shop.pools.get(1),
              connection -> {
                assertThat(
                        IfMatchTest.refusal(
                                () -> EditLocks.on(nodes.stores.get(0), impatient).acquire(product))
                            .problem()
                            .code())
                    .isEqualTo("locked");
                return Shop.takeOne(connection);
              });
    }

    assertThat(here.acquire(product).lockToken()).hasSize(32);
    assertThat(shop.stock()).isEqualTo(before - 1);
  }

  @Test
  void ofWritesThatShareTokenOneGetsThrough() {
    String token = here.acquire(product).lockToken();

    assertThat(Wait.forAll(8, 8, i -> write(token))).containsOnlyOnce("written");
  }
}
