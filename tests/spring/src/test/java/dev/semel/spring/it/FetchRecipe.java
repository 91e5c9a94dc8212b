package dev.semel.spring.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Io;
import dev.semel.rig.Tab;
import dev.semel.spring.it.TroubledBank.Trouble;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs the JavaScript of clients.md in a browser. */
final class FetchRecipe {
  private static final String PAY_INTO_EACH =
      """
      Promise.all([%s].map(account => pay(account, {account, cents: 1200}).then(
          answer => answer.status === 200 ? JSON.parse(answer.text).status
              : answer.status === 402 ? 'declined'
              : [answer.status, answer.replayed && 'replay', answer.code].filter(Boolean).join(' '),
          lost => 'no answer')))
      """;

  private FetchRecipe() {}

  static void check(Tab tab) {
    try (var bank = new TroubledBank()) {
      bank.assertObeyed(loadAndPay(tab, bank, Trouble.values()));

      assertThat(loadAndPay(tab, bank, Trouble.FOUR_CUT_RESPONSES, Trouble.DECLINED))
          .containsExactly("paid", "declined");
      bank.assertTakenUpAgain(Trouble.FOUR_CUT_RESPONSES);
      assertThat(bank.runs(Trouble.DECLINED)).as("runs, as a decline ends its key").isEqualTo(2);
    }
  }

  private static List<String> loadAndPay(Tab tab, TroubledBank bank, Trouble... accounts) {
    String recipe =
        Pattern.compile("```js\n(.*?)```", Pattern.DOTALL)
            .matcher(Io.get(() -> Files.readString(Path.of("../../docs/clients.md"))))
            .results()
            .map(block -> block.group(1))
            .collect(joining());
    String names = Stream.of(accounts).map(each -> "'" + each + "'").collect(joining(","));
    tab.open(bank.url());
    String endings =
        tab.eval("(() => {" + recipe + "return " + PAY_INTO_EACH.formatted(names) + "})()");
    return List.of(endings.split(",", -1));
  }
}
