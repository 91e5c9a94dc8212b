package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LostMessagesTest extends RedisTest {
  @Test
  void firstRunTakesTwoRoundTripsAndReplayOne() {
    Site site = near("sweep-interval=1h", "store-timeout=20s");
    until(() -> redis.info("cmdstat_scan:calls=") > 0);
    tripsOf(site.post());
    Http request = site.post().header("X-User", "ann");

    assertThat(tripsOf(request)).isEqualTo(2);
    assertThat(tripsOf(request)).isEqualTo(1);
  }

  /** Leaves out the one that clears the journal afterwards, for which no request waits. */
  private int tripsOf(Http request) {
    int start = relay.roundTrips();
    request.send();
    until(() -> redis.cli("keys", "*.journal").isEmpty());
    return relay.roundTrips() - start - 1;
  }

  @ParameterizedTest
  @CsvSource({"lose,NX", "lose,complete", "repeat,NX", "repeat,complete"})
  void lostReplyOrRepeatedCommandChangesNothing(String fault, String operation) {
    Site site = near();
    inject(fault, operation);

    assertThat(twice(site, site.post()).status()).isEqualTo(201);
    assertThat(relay.lostReplies()).isEqualTo(fault.equals("lose") ? 1 : 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"lose", "repeat"})
  void releaseSurvivesLikewise(String fault) {
    Site site = near();
    site.handler = Handler.AS_TOLD;
    Http request = site.post();
    inject(fault, "release");

    assertThat(outcomes(request.header("X-Status", "429"), request, request))
        .containsExactly("429", "201", "201 replay");
  }

  /** A claim is a plain SET NX, unless its record is short-lived. */
  @ParameterizedTest
  @CsvSource({"retention=24h,NX", "retention=1m,claim"})
  void claimThatLandsLateDoesNotBlockItsRequest(String setting, String claim) {
    Site site = near(setting);
    Http request = site.post();
    holdClaimPastItsRelease(request, claim);
    relay.deliverHeld();

    assertThat(twice(site, request).status()).isEqualTo(201);
  }

  @Test
  void lateClaimIsStoppedAfterAnotherRunWasForgotten() {
    Site site = near();
    Http request = site.post().header("X-User", "ann");
    holdClaimPastItsRelease(request, "NX");
    request.settle();
    assertThat(site.guard.records().forgetSettled(reference())).isTrue();
    relay.deliverHeld();

    assertThat(outcomes(request, request)).containsExactly("201", "201 replay");
    assertThat(site.runs()).isEqualTo(2);
  }

  @Test
  void lateClaimIsStoppedByRecordThatWasAboutToExpire() {
    Site site = near();
    Http request = site.post().header("X-User", "ann");
    request.send();
    String key = redis.recordKeys().get(0);
    redis.cli("expire", key, "60");
    holdClaimPastItsRelease(request, "NX");

    assertThat(Long.parseLong(redis.cli("ttl", key))).isGreaterThan(60);
    relay.deliverHeld();
    assertThat(request.settle().outcome()).isEqualTo("201 replay");
  }

  @Test
  void releaseThatLandsLateSparesTheNextOwner() {
    Site site = near();
    site.handler = Handler.AS_TOLD;
    Http request = site.post();
    relay.hold("release");
    request.header("X-Status", "429").send();
    Answer next = request.settle();

    relay.deliverHeld();
    expectReplay(next, request.send());
  }

  @Test
  void claimWhoseReplyNeverComesIsTakenBack() {
    Site site = near();
    Site other = far();
    Http request = site.post();
    relay.delay(Duration.ofSeconds(30));

    assertThat(request.send().outcome()).isEqualTo("503 store-unavailable");
    relay.mend();
    assertThat(request.to(other.port).settle().outcome()).isEqualTo("201");
    assertThat(site.runs()).isZero();
  }

  @Test
  void callerGetsItsResponseWhileRedisIsAwayAndTheRecordFollows() {
    Site site = near();
    Site other = far();
    site.handler = Handler.CREATES.after(gate);
    Http request = site.post();
    CompletableFuture<Answer> first = site.begin(request);
    relay.cut();
    gate.countDown();

    assertThat(first.join().status()).isEqualTo(201);
    relay.mend();
    expectReplay(first.join(), request.to(other.port).settle());
    assertThat(other.runs()).isZero();
  }

  @Test
  void recordIsCompletedEvenIfRedisCameBackEmpty() {
    Site site = far();
    site.handler = Handler.CREATES.after(gate);
    Http request = site.post();
    CompletableFuture<Answer> first = site.begin(request);
    redis.process().kill();
    gate.countDown();
    first.join();
    redis.restart();

    until(() -> redis.records() == 1);
    expectReplay(first.join(), request.send());
  }

  private void holdClaimPastItsRelease(Http request, String claim) {
    relay.hold("\r\n" + claim + "\r\n");
    assertThat(request.send().outcome()).isEqualTo("503 store-unavailable");
    until(() -> !redis.cli("keys", "*}:*").isEmpty());
  }

  private String reference() {
    return redis.cli("keys", "*}").replaceAll(".*\\{|}", "");
  }

  private void inject(String fault, String operation) {
    String argument = "\r\n" + operation + "\r\n";
    if (fault.equals("lose")) {
      relay.loseReplyTo(argument);
    } else {
      relay.repeat(argument);
    }
  }
}
