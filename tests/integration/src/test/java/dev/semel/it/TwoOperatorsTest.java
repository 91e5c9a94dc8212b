package dev.semel.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.semel.RecordStatus;
import dev.semel.RunFilter;
import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Wait;
import dev.semel.servlet.Records;
import dev.semel.servlet.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** What an operator's action holds for, when a colleague is at work too. */
class TwoOperatorsTest extends StoreTest {
  private static Reply paid(String body) {
    return Reply.of(201).withBody("application/json", body.getBytes(UTF_8));
  }

  private static RecordStatus lose(Site site, Http request) {
    request.header("X-Status", "throw").send();
    return site.guard
        .records()
        .find(request.send().json().path("reference").asText())
        .orElseThrow();
  }

  @Test
  void forgetThatWasOpenedBeforeResolveFreesNothing() {
    Site site = site();
    Http request = site.post();
    RecordStatus seen = lose(site, request);
    List<String> reasons = new ArrayList<>();
    Records records = site.guard.records().onRefusal(reasons::add);

    assertThat(records.resolve(seen.reference(), paid("1"))).isTrue();
    assertThat(records.asSeen(seen.version()).forget(seen.reference())).isFalse();
    assertThat(records.asSeen(seen.version()).forgetSettled(seen.reference())).isFalse();
    assertThat(records.forget(seen.reference())).isFalse();

    assertThat(reasons)
        .hasSize(3)
        .allMatch(reason -> reason.contains("An operator has resolved it"));
    assertThat(request.send().outcome()).isEqualTo("201 replay");
    assertThat(site.runs()).isOne();
    assertThat(records.forgetSettled(seen.reference())).isTrue();
    assertThat(request.send().outcome()).isEqualTo("201");
  }

  @Test
  void forgetDoesNotHoldForLaterRunOfTheSameKey() {
    Site site = site();
    Http request = site.post();
    RecordStatus seen = lose(site, request);
    Records records = site.guard.records().asSeen(seen.version());

    assertThat(records.forget(seen.reference())).isTrue();
    lose(site, request);

    assertThat(records.forget(seen.reference())).isFalse();
    assertThat(request.send().outcome()).isEqualTo("500 outcome-unknown");
    assertThat(site.runs()).isEqualTo(2);
  }

  @Test
  void exactlyOneOfThreeWinsAndRetriesGetWhatThatOneChose() {
    Site site = site();
    for (int round = 0; round < 15; round++) {
      Http request = site.post();
      RecordStatus seen = lose(site, request);
      Records records = site.guard.records().asSeen(seen.version());
      int forgetter = round % 3;
      int runs = site.runs();

      List<Boolean> won =
          Wait.forAll(
              3,
              3,
              operator ->
                  operator == forgetter
                      ? records.forget(seen.reference())
                      : records.resolve(seen.reference(), paid("" + operator)));

      assertThat(won).containsOnlyOnce(true);
      Answer retry = request.send();
      assertThat(site.runs()).isEqualTo(won.get(forgetter) ? runs + 1 : runs);
      if (!won.get(forgetter)) {
        assertThat(retry.text()).isEqualTo("" + won.indexOf(true));
      }
    }
  }

  @Test
  void resolutionIsCheckedShownAndCorrectedByWhoeverHasSeenIt() {
    Site site = site();
    Http request = site.post();
    String reference = lose(site, request).reference();
    Records records = site.guard.records();

    assertThatIllegalArgumentException()
        .isThrownBy(() -> records.resolve(reference, paid("{\"id\":42")))
        .withMessageContaining("not the JSON");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> records.resolve(reference, Reply.of(201).withBody("json", new byte[1])))
        .withMessageContaining("application/json");
    records.resolve(reference, paid("41"));
    Records informed = records.asSeen(records.find(reference).orElseThrow().version());

    assertThat(records.resolution(reference)).isPresent();
    assertThat(
            List.of(
                records.resolve(reference, paid("0")),
                informed.resolve(reference, paid("42")),
                informed.resolve(reference, paid("0"))))
        .containsExactly(false, true, false);
    assertThat(request.send().text()).isEqualTo("42");
  }

  @Test
  void oneTextFindsRunsWhoeverTheirCallerIs() {
    Site site = site();
    RecordStatus anas =
        lose(site, site.post().key("order-7").header("X-User", "ana").at("/orders/1042?card=4111"));
    RecordStatus bobs =
        lose(site, site.post().key("order-7").header("X-User", "bob").at("/refunds"));
    lose(site, site.post());
    Function<RunFilter, List<String>> found =
        filter ->
            site.guard.records().unsettled(filter, null, 10).records().stream()
                .map(RecordStatus::reference)
                .toList();
    RunFilter all = RunFilter.all();

    assertThat(found.apply(all.matching(" \"order-7\"\r\n")))
        .containsExactlyInAnyOrder(anas.reference(), bobs.reference());
    assertThat(found.apply(all.matching(anas.derivedKey().toUpperCase(Locale.ROOT))))
        .containsExactly(anas.reference());
    assertThat(found.apply(all.matching(bobs.reference() + "."))).containsExactly(bobs.reference());
    assertThat(found.apply(all.at("post /REFUNDS"))).containsExactly(bobs.reference());
    assertThat(
            found.apply(
                all.causedBy(anas.cause().orElseThrow()).since(anas.startedAt().orElseThrow())))
        .hasSize(3);
    assertThat(found.apply(all.before(anas.startedAt().orElseThrow()))).isEmpty();
    assertThat(anas.endpoint().orElseThrow())
        .startsWith("POST /orders/")
        .doesNotContain("1042", "4111");
  }
}
