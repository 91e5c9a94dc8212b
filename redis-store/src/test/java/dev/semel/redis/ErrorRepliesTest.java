package dev.semel.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.RedisProxy;
import dev.semel.rig.RedisServer;
import dev.semel.store.Lease;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Only a call that is {@code UNSURE} is released, so every doubt must end up as that. */
class ErrorRepliesTest {
  @AutoClose static final RedisServer redis = RedisServer.start();

  @AutoClose final RedisProxy proxy = new RedisProxy().before(redis);
  @AutoClose final Store store = RedisStore.open("redis://127.0.0.1:" + proxy.port());

  @BeforeEach
  void loadScript() {
    store.find(Leases.ofRun().id()).join();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "upstream failure|UNSURE",
        "ERR Connection timed out|UNSURE",
        "ERR backend is LOADING or gone|UNSURE",
        "BUSYPROXY try later|UNSURE",
        "LOADING Redis is loading the dataset in memory|REFUSED",
        "NOREPLICAS Not enough good replicas to write.|REFUSED",
        "ERR Error running script (call to f_1): @user_script:49: -READONLY No writes|REFUSED",
        "OOM command not allowed when used memory > 'maxmemory'.|FULL"
      })
  void errorThatRedisDoesNotMakeMayFollowAWrite(String error, StoreException.Kind kind) {
    proxy.replyWith(error);
    assertThat(kindOf(store.claim(Leases.ofLock(), new byte[1]))).isEqualTo(kind);

    proxy.replyWith(error, error);
    assertThat(kindOf(store.claim(Leases.ofRun(), new byte[1]))).isEqualTo(kind);

    proxy.replyWith(error);
    assertThat(kindOf(store.complete(Leases.ofRun(), new byte[1]))).isEqualTo(kind);
  }

  @Test
  void plainRefusalDoesNotLiftTheDoubtBeforeIt() {
    proxy.replyWith("upstream failure", "LOADING Redis is loading the dataset in memory");

    assertThat(kindOf(store.claim(Leases.ofRun(), new byte[1])))
        .isEqualTo(StoreException.Kind.UNSURE);
  }

  @Test
  void claimThatLandedIsFoundByTheSecondTry() {
    Lease lease = Leases.ofRun();
    proxy.replyWith("upstream failure");

    assertThat(store.claim(lease, new byte[1]).join().owner()).isEqualTo(lease.owner());
  }

  @Test
  void claimThatIsGivenUpBeforeItIsSentIsRefusedAndStaysUnsent() {
    Lease lease = Leases.ofRun();
    redis.process().freeze();
    try (Store connecting = RedisStore.open(redis.url())) {
      CompletableFuture<?> claim = connecting.claim(lease, new byte[1]);
      claim.completeExceptionally(new TimeoutException());
      redis.process().thaw();

      assertThat(kindOf(claim)).isEqualTo(StoreException.Kind.REFUSED);
      assertThat(connecting.find(lease.id()).join()).isEmpty();
    }
  }

  private static StoreException.Kind kindOf(CompletableFuture<?> call) {
    return call.handle((answer, failure) -> ((StoreException) failure).kind()).join();
  }
}
