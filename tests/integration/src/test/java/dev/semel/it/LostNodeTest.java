package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Listener;
import dev.semel.RecordStatus;
import dev.semel.rig.Http;
import dev.semel.rig.Logs;
import dev.semel.servlet.Caller;
import dev.semel.servlet.Records;
import dev.semel.servlet.Reply;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A node is killed with requests in flight, and no client retries. */
class LostNodeTest extends SiteTest {
  private static final int IN_FLIGHT = 30;

  private final List<String> heard = new CopyOnWriteArrayList<>();
  private final AtomicLong counted = new AtomicLong(-1);

  private final Listener listener =
      new Listener() {
        @Override
        public void runUnsettled(RecordStatus run) {
          heard.add(run.reference());
        }

        @Override
        public void unsettledCounted(long count, Duration oldestAge) {
          counted.set(count);
        }
      };

  private static Http post(int port, String key) {
    return Http.post(port, "/orders").key(key).header("X-User", "ann");
  }

  @ParameterizedTest
  @EnumSource(names = {"CLUSTER", "POSTGRES"})
  void otherNodeShowsExactlyThoseRunsUntilTheyAreSettled(StoreUrls kind) {
    String[] settings = {"store=" + kind.start(this::closing), "store-timeout=20s"};
    Logs logs = closing(new Logs());
    Site survivor =
        site(
            Container.TOMCAT,
            Site.settings(settings).sweepInterval(Duration.ofMillis(200)).listener(listener));
    survivor.handler = Handler.CREATES;
    Records records = survivor.guard.records();
    Node dying =
        closing(new Node(Container.TOMCAT, List.of(), settings[0], settings[1], "lease=2s"));
    IntStream.range(0, 10).forEach(i -> post(survivor.port, "finished-" + i).send());
    survivor.handler = Handler.CREATES.after(gate);
    var unusedAnswer = survivor.begin(post(survivor.port, "still-running"));
    List<String> keys = IntStream.range(0, IN_FLIGHT).mapToObj(i -> "lost-" + i).toList();
    var unused = keys.stream().map(key -> post(dying.port, key).start()).toList();
    until(() -> dying.runs() == IN_FLIGHT);

    dying.process.kill();

    List<String> lost =
        keys.stream().map(key -> records.reference(Caller.named("ann"), key)).toList();
    until(() -> counted.get() == IN_FLIGHT && heard.size() >= IN_FLIGHT);
    assertThat(records.unsettled(null, 100).records())
        .extracting(RecordStatus::reference)
        .containsExactlyInAnyOrderElementsOf(lost);

    lost.subList(0, 15).forEach(one -> assertThat(records.resolve(one, Reply.of(202))).isTrue());
    lost.subList(15, IN_FLIGHT).forEach(one -> assertThat(records.forget(one)).isTrue());

    assertThat(records.unsettled(null, 100).records()).isEmpty();
    until(() -> counted.get() == 0);
    assertThat(heard).containsExactlyInAnyOrderElementsOf(lost);
    assertThat(logs.text().lines().filter(line -> line.matches(".*WARN.*Outcome unknown on.*")))
        .map(line -> line.replaceAll(".*reference ([\\w-]{43}).*", "$1"))
        .containsExactlyInAnyOrderElementsOf(lost);
    assertThat(survivor.runs()).isEqualTo(11);
  }
}
