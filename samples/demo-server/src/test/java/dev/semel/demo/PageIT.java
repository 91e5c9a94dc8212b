package dev.semel.demo;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Browser;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.RedisServer;
import dev.semel.rig.Tab;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PageIT {
  @AutoClose static final Demo demo = new Demo();

  @Nested
  class InChromium extends Page {
    InChromium() {
      super(Browser.chromium());
    }

    @Test
    void restartIsNoticedAndTheCountsAgreeWithTheAnswers() {
      int port;
      try (var first = new Demo()) {
        port = first.port;
        visit(first);
        press("pay");
      }
      assertThat(press("retry")).contains("did not answer");
      assertThat(tab.text("#on .charges")).isEqualTo("?");

      try (var restarted = new Demo(port)) {
        assertThat(press("retry"))
            .contains("restarted", "forgot the key", "2 charges with the guard, and 2 without");
        // Or the next press would be the second half of a double click.
        tab.eval("new Promise(resume => setTimeout(resume, 700))");
        assertThat(press("retry"))
            .contains("restarted", "replayed", "2 charges with the guard, and 3 without");
        assertThat(tab.text("#on ol")).containsOnlyOnce("the server was restarted");
        assertThat(restarted.payments()).isEqualTo(3);
      }
    }

    @Test
    void onRedisKilledServerFinishesItsOrderAndReplaysItsPayment() {
      try (var redis = RedisServer.start()) {
        int port = Io.freePort();
        var killed = new Demo(port, "--store", redis.url());
        visit(killed);
        press("pay");
        var unused =
            killed
                .post("/orders")
                .newKey()
                .header("X-Crash", "yes")
                .json("{\"order\":\"o\",\"amount\":1,\"currency\":\"USD\"}")
                .start();
        Http steps = Http.get(port, "/orders/o");
        until(() -> steps.send().text().contains("crashed"));
        killed.process.kill();

        try (var restarted = new Demo(port, "--store", redis.url())) {
          until(() -> steps.to(restarted.port).send().text().contains("announce"));
          assertThat(press("retry"))
              .contains("restarted", "replayed", "1 charge with the guard, and 2 without");
        }
      }
    }

    @Test
    void refusedOrderIsRefunded() {
      assertThat(press("refuse")).contains("made 1 refund", "there was none");

      assertThat(tab.text("#on .step").lines())
          .containsExactly(
              "node B: ledger ran",
              "node B: charge ran",
              "node B: stock sold out",
              "node B: refund ran");
      assertThat(tab.text(".total")).isEqualTo("($12.00, $12.00 refunded)\n($12.00)");
      assertThat(press("retry")).contains("1 charge with the guard, and 2 without");
    }

    @Test
    void lostAnswerToTheEditLockBlocksNobody() {
      tab.eval(
          """
          (send => window.fetch = async (path, options) => {
            const answer = await send(path, options);
            if (!path.endsWith('edit-lock')) return answer;
            window.fetch = send;
            throw new TypeError();
          })(fetch.bind(window))\
          """);

      assertThat(collide("lock")).contains("had to stop", "no response");
      assertThat(collide("version")).contains("both changes stand");
    }

    @Test
    void onPhoneTheEditorsButtonsStayStillBelowTheirLog() {
      tab.resize(375, 667);
      String place = "document.getElementById('lock').getBoundingClientRect().top + scrollY";
      collide("blind");
      String before = tab.eval(place);
      collide("lock");

      assertThat(tab.eval(place)).isEqualTo(before);
      assertThat(tab.eval("document.getElementById('edits').getBoundingClientRect().top >= 0"))
          .isEqualTo("true");
      tab.screenshot("phone-editors");
    }

    @Test
    void withoutItsStoreThePageShowsTheRefusalAndTheWait() {
      try (var redis = RedisServer.start();
          var stranded = new Demo("--store", redis.url(), "--shutdown-wait", "1ms")) {
        visit(stranded);
        redis.process().kill();

        assertThat(press("pay"))
            .containsPattern("503 store-unavailable: .+ Wait \\d+ s")
            .doesNotContain("1 charge");
        assertThat(tab.text(".charges")).isEqualTo("0\n1");
        assertThat(press("crash")).contains("503 store-unavailable").doesNotContain("skipped");
        assertThat(collide("version"))
            .containsPattern("had to stop.*503 store-unavailable: .+ Wait \\d+ s")
            .doesNotContain("stand");
      }
    }
  }

  @Nested
  class InFirefox extends Page {
    InFirefox() {
      super(Browser.firefox());
    }
  }

  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  abstract static class Page {
    final Tab tab;

    Page(Tab tab) {
      this.tab = tab;
    }

    @BeforeEach
    void openPage() {
      tab.resize(1200, 760);
      visit(demo);
    }

    @AfterEach
    void scriptsThrewNothing() {
      assertThat(tab.scriptErrors()).isEmpty();
    }

    @AfterAll
    void quit() {
      tab.close();
    }

    @ParameterizedTest
    @CsvSource({
      "pay,1,201 charged,Now press Retry",
      "retry,2,201 replayed,replayed the stored response to 1 request",
      "double-click,2,201 charged,2 requests made 1 charge",
      "change,2,422 key-reused: This request was not processed,Semel answered 422",
      "lose,2,201 replayed,got no answer"
    })
    void guardedSideIsChargedOnce(String button, String unguarded, String answer, String lesson) {
      assertThat(press(button)).contains(lesson, "1 charge with the guard, and " + unguarded);

      assertThat(tab.text(".charges")).isEqualTo("1\n" + unguarded);
      assertThat(tab.text("#on ol")).contains(answer);
      assertThat(tab.text("#off .requests")).isEqualTo(unguarded);
      screenshot(button);
    }

    @ParameterizedTest
    @ValueSource(ints = {120, 300})
    void realDoubleClickOnPayIsOneGuardedCharge(int millisApart) {
      tab.click("#pay", 2, millisApart);
      awaitEnd();

      assertThat(tab.text("#on .requests, #on .charges, #on .all")).isEqualTo("2\n1\n1");
      assertThat(Http.get(demo.port, "/payments").send().text())
          .containsOnlyOnce("guard-on-" + tab.text("#key"));
      assertThat(tab.text("#lesson")).contains("2 clicks were one payment");
    }

    @Test
    void crashedOrderIsFinishedByTheOtherNodeBeforeAnyRetry() {
      assertThat(press("crash"))
          .contains(
              "four steps",
              "Only then did the client",
              "skipped ledger and charge, and ran settle and announce")
          .contains("1 charge with the guard, and 2 without");

      assertThat(tab.text("#on .step").lines())
          .containsExactly(
              "node A: ledger ran",
              "node A: charge ran",
              "node A crashes",
              "node B: ledger skipped",
              "node B: charge skipped",
              "node B: settle ran",
              "node B: announce ran");
      assertThat(tab.text("#on .retry + li:last-child")).startsWith("201 replayed");
      screenshot("crash");
    }

    @Test
    void countersSayWhatTheyCountAndFollowTheServer() {
      press("pay");
      press("retry");
      String firstKey = tab.text("#key");
      tab.eval(
          """
          new MutationObserver(() => (window.seen ??= new Set()).add(document.querySelector('#off .charges').textContent))
            .observe(document.querySelector('#off .charges'), {childList: true})\
          """);
      assertThat(press("burst"))
          .contains("20 requests made 1 charge with the guard, and 20 without");
      screenshot("burst");
      demo.post("/payments").newKey().send();

      assertThat(tab.text("#key")).matches("[0-9a-f]{8,}").isNotEqualTo(firstKey);
      assertThat(tab.text(".all")).isEqualTo("2\n22");
      assertThat(Integer.valueOf(tab.eval("seen.size"))).isGreaterThan(2);
      tab.awaitText("#listed", Integer.toString(demo.payments()));
    }

    @Test
    void focusStaysOnButtonThatIsPressedTwice() {
      for (String button : new String[] {"retry", "blind"}) {
        tab.tabTo(button);
        tab.type(Tab.ENTER + Tab.ENTER);
        awaitEnd();

        assertThat(tab.focused()).isEqualTo(button);
      }
      assertThat(tab.text("#on .charges")).isEqualTo("1");
    }

    @ParameterizedTest
    @CsvSource({
      "blind,Bob saves: 200,1200,lost update",
      "version,Bob saves: 412 precondition-failed,1300,both changes stand",
      "lock,Bob asks for the lock: 423 locked,1300,both changes stand"
    })
    void secondEditorOverwritesTheFirstUnlessGuarded(
        String way, String answer, int price, String moral) {
      assertThat(collide(way)).contains(moral);

      assertThat(tab.text("#edits")).contains(answer);
      assertThat(Http.get(demo.port, tab.text("#product")).send().json().get("price").asInt())
          .isEqualTo(price);
      tab.eval("scrollTo(0, document.body.scrollHeight)");
      screenshot(way);
    }

    @Test
    void leavingFreesTheLockAndTheNextVisitHasItsOwnProduct() {
      String product = tab.text("#product");
      Http lock = demo.post(product + "/edit-lock");
      // The editors' pauses never end once Ann has the lock.
      tab.eval(
          """
          (wait => window.setTimeout = (task, millis) => document.querySelector('#edits li') || wait(task, millis))(setTimeout)\
          """);
      tab.click("#lock");
      tab.awaitText("#edits", "locked for Ann");
      assertThat(lock.send().outcome()).isEqualTo("423 locked");

      visit(demo);

      until(() -> lock.send().status() == 200);
      assertThat(tab.text("#product")).isNotEqualTo(product);
    }

    @Test
    void onPhoneBothCountersAndTheConclusionAreInOneView() {
      tab.resize(375, 667);
      press("change");

      assertThat(
              tab.eval(
                  "[...document.querySelectorAll('.charges, #lesson')]"
                      + ".map(each => each.getBoundingClientRect())"
                      + ".every(box => box.top >= 0 && box.bottom <= innerHeight)"))
          .isEqualTo("true");
      assertThat(tab.eval("document.documentElement.scrollWidth <= innerWidth")).isEqualTo("true");
      screenshot("phone");
    }

    void visit(Demo server) {
      tab.open("http://127.0.0.1:" + server.port + "/");
    }

    /** Returns the conclusion. */
    String press(String experiment) {
      tab.click("#" + experiment);
      awaitEnd();
      return tab.text("#lesson");
    }

    String collide(String way) {
      press(way);
      return tab.text("#moral");
    }

    private void awaitEnd() {
      until(() -> tab.text("[aria-disabled=true]").isEmpty());
    }

    private void screenshot(String name) {
      tab.screenshot(name + "-" + getClass().getSimpleName());
    }
  }
}
