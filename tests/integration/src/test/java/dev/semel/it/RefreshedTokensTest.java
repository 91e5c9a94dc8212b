package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Tier;
import dev.semel.rig.Wait;
import dev.semel.servlet.Finding;
import dev.semel.servlet.IdempotencyFilterBuilder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Senders whom nothing verifies, and whose credentials change. {@code -Dseed} varies the tries. */
@Tag(Tier.QUICK)
class RefreshedTokensTest extends StoreTest {
  private static final String DUPLICATE = "422 duplicate";
  private static final String UNKNOWN = "500 outcome-unknown";

  private final long seed = Long.getLong("seed", 1);
  private final Random random = new Random(seed);
  private final String namespace = UUID.randomUUID().toString();

  /** For each body, how often the handler has done its work. */
  private final Map<String, Integer> effects = new ConcurrentHashMap<>();

  private IdempotencyFilterBuilder node(String... settings) {
    return settings(settings).namespace(namespace);
  }

  /** It refuses an expired token before its work, and answers with the sender that it saw. */
  private Site paying(IdempotencyFilterBuilder guard) {
    Site site = site(guard);
    site.handler =
        (request, response) -> {
          if (request.getHeader("X-Expired") != null) {
            response.setHeader("WWW-Authenticate", "Bearer");
            response.setStatus(401);
            return;
          }
          effects.merge(request.getReader().readLine(), 1, Integer::sum);
          response.setHeader("X-Served", request.getHeader("X-Label"));
          Handler.AS_TOLD.handle(request, response);
        };
    return site;
  }

  private static Http token(Http request, int serial) {
    return request.header("Authorization", "Bearer " + serial);
  }

  /** One of a few credentials of every kind. No rule reads the label. */
  private Http anyCredential(Http request) {
    int serial = random.nextInt(3);
    int kind = random.nextInt(8);
    Http labelled = request.header("X-Label", kind + "/" + (kind == 0 ? 0 : serial));
    return switch (kind) {
      case 0 -> labelled;
      case 1 -> token(labelled, serial);
      case 2 -> labelled.header("Authorization", Tokens.jwt("a", "ann", serial));
      case 3 -> labelled.header("Authorization", "Basic " + serial);
      case 4 -> labelled.header("X-Api-Key", "app").header("Cookie", "sid=" + serial);
      case 5 -> labelled.header("X-Auth-Token", "t" + serial);
      case 6 -> token(labelled, 10 + serial).header("X-Printed", "a.User@1");
      default -> labelled.header("Cookie", "sid=" + serial);
    };
  }

  private static String labelOf(Http request) {
    return request.headers().get(request.headers().indexOf("X-Label") + 1);
  }

  @Test
  void sendersWhoDifferInCredentialNeverShareResponse() {
    List<Site> nodes = Stream.generate(() -> paying(node("duplicate=replay"))).limit(2).toList();
    int replays = 0;
    for (int round = 0; round < 30; round++) {
      Http bare = Http.post(0, "/orders").json("[" + round + "]");
      Http request = List.of(bare, bare.newKey(), bare.key("order-" + round)).get(round % 3);
      List<Http> tries =
          Stream.generate(() -> anyCredential(request).to(nodes.get(random.nextInt(2)).port))
              .limit(12)
              .toList();
      List<Answer> answers = Wait.forAll(tries.size(), 3, i -> tries.get(i).send());

      for (int i = 0; i < tries.size(); i++) {
        assertThat(answers.get(i).header("X-Served"))
            .as("seed %d, round %d, %s", seed, round, tries.get(i).headers())
            .isEqualTo(answers.get(i).status() == 201 ? labelOf(tries.get(i)) : "");
        replays += answers.get(i).isReplay() ? 1 : 0;
      }
    }
    assertThat(replays).isPositive();
  }

  @Test
  void uuidKeyRunsOnceWhateverItsTokensAndNodes() {
    List<Site> nodes = List.of(paying(node()), paying(node()));
    for (int round = 0; round < 30; round++) {
      String body = "[" + round + "]";
      Http request = nodes.get(0).post().json(body);
      String end = List.of("201", "201", "409", "502", "throw").get(random.nextInt(5));
      List<Http> tries = new ArrayList<>();
      for (int i = 0; i < 10; i++) {
        Http one = anyCredential(request.header("X-Status", end));
        one = one.to(nodes.get(random.nextInt(2)).port);
        tries.add(i < 5 && random.nextBoolean() ? one.header("X-Expired", "yes") : one);
      }
      var unused = Wait.forAll(tries.size(), 1 + random.nextInt(5), i -> tries.get(i).send());
      token(request, 99).send();

      assertThat(effects.get(body)).as("seed %d, round %d", seed, round).isOne();
    }
  }

  @Test
  void retryAfter401RunsAndIsThenReplayedOnlyToItsOwnToken() {
    Http request = paying(node()).post();

    assertThat(
            outcomes(
                token(request, 1).header("X-Expired", "yes"),
                token(request, 2).header("X-Expired", "yes"),
                token(request, 2),
                token(request, 2),
                token(request, 1),
                token(request, 3)))
        .containsExactly("401", "401", "201", "201 replay", DUPLICATE, DUPLICATE);
    assertThat(effects.values()).containsExactly(1);
  }

  @Test
  void newTokenFindsTheFirstRunInProgress() {
    Site site = site();
    site.handler = Handler.CREATES.after(gate);
    Http request = site.post();
    var first = site.begin(token(request, 1));

    assertThat(token(request, 2).send().outcome()).isEqualTo("409 in-progress");
    gate.countDown();
    expectReplay(first.join(), token(request, 1).send());
    assertThat(site.runs()).isOne();
  }

  @Test
  void runInDoubtBlocksNewTokensPastRetention() {
    Site site = paying(node("retention=700ms", "max-run=700ms", "shutdown-wait=30s"));
    List<Http> requests = IntStream.range(0, 12).mapToObj(i -> site.post().json("" + i)).toList();
    for (int i = 0; i < requests.size(); i++) {
      if (i % 3 != 0) {
        token(requests.get(i), 0).header("X-Expired", "yes").send();
      }
      token(requests.get(i), 1).header("X-Status", i % 2 == 0 ? "throw" : "502").send();
    }
    // This waits until the node has kept the pointers longer, which it does in the background.
    site.guard.destroy();
    pass(Duration.ofMillis(1400));
    Site other = paying(node());

    assertThat(requests)
        .map(request -> token(request, 2).to(other.port).send().outcome())
        .containsOnly(UNKNOWN);
    assertThat(effects.values()).containsOnly(1);
  }

  /** The second try has claimed a record of its own, which it can no longer give back. */
  @Test
  void nodeThatDiesBeforeItHasFollowedThePointerCausesNoSecondRun() {
    Site site = paying(node().reconciler((attempt, request) -> Finding.notDone()));
    var link = new Link(store());
    Site dying = paying(node("lease=300ms", "store-timeout=300ms").store(link.store));
    Http request = site.post();
    token(request, 1).send();
    link.failEach("release");
    token(request, 2).to(dying.port).send();
    link.cut();
    pass(Duration.ofMillis(300));

    assertThat(until(() -> token(request, 2).send(), answer -> answer.status() != 409).outcome())
        .isEqualTo(DUPLICATE);
    assertThat(effects.values()).containsExactly(1);
  }
}
