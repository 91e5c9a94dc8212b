package dev.semel.it.transfers;

import static java.util.stream.Collectors.toMap;

import dev.semel.rig.Answer;
import dev.semel.rig.Database;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Checks what transfers have left in the database and at the provider. It asks Semel nothing. */
record Books(Database database, Provider provider) {
  private static final List<Integer> SETTLED = List.of(1, 1, 1, 1, 0, 0);
  private static final List<Integer> UNDONE = List.of(1, 1, 0, 0, 1, 1);

  /** Each transfer that has left any trace. */
  Set<String> begun() {
    Set<String> begun = new TreeSet<>();
    traces().forEach(trace -> begun.addAll(trace.keySet()));
    return begun;
  }

  /** What is wrong, given the last answer of each transfer that got one. */
  List<String> faults(Map<String, Answer> answers) {
    List<Map<String, Integer>> traces = traces();
    Set<String> receipts =
        new HashSet<>(database.column("select concat(transfer, ' ', id, ' charge-1') from ledger"));
    Set<String> transfers = begun();
    transfers.addAll(answers.keySet());
    List<String> faults = new ArrayList<>();
    for (String id : transfers) {
      List<Integer> counts = traces.stream().map(trace -> trace.getOrDefault(id, 0)).toList();
      Answer answer = answers.get(id);
      boolean refused = id.startsWith(Transfer.REFUSED);
      String has = " has rows, charges, settlements, mails, refunds and reversals " + counts;
      if (counts.stream().anyMatch(count -> count > 1)) {
        faults.add("doubled: " + id + has);
      } else if (!counts.equals(refused ? UNDONE : SETTLED)) {
        faults.add("unfinished: " + id + has);
      } else if (answer != null
          && !(refused ? answer.status() == 402 : receipts.contains(id + " " + answer.text()))) {
        faults.add("misinformed: " + id + " was answered " + answer.status() + " " + answer.text());
      }
    }
    return faults;
  }

  private List<Map<String, Integer>> traces() {
    return Stream.of(
            rows("ledger"),
            provider.charges,
            rows("settlement"),
            provider.mails,
            provider.refunds,
            rows("reversal"))
        .toList();
  }

  private Map<String, Integer> rows(String table) {
    return database.column("select transfer from " + table).stream()
        .collect(toMap(id -> id, id -> 1, Integer::sum));
  }
}
