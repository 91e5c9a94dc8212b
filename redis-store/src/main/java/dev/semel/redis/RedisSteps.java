package dev.semel.redis;

import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** Keeps a run's steps in a hash beside its record, which has the record's TTL. */
final class RedisSteps {
  private final Commands commands;
  private final Transitions transitions;

  RedisSteps(Commands commands, Transitions transitions) {
    this.commands = commands;
    this.transitions = transitions;
  }

  CompletableFuture<Boolean> append(Lease lease, int number, byte[] data) {
    Request<Boolean> append =
        RedisIndex.onRun("append", lease.id(), lease.owner(), data, Lua.number(number))
            .map(Script.Reply::isYes);
    return commands.send(
        transitions.confirmed(append, Layout.step(lease.id(), number), added -> added));
  }

  CompletableFuture<SortedMap<Integer, byte[]>> read(RecordId id) {
    return commands.send(RedisIndex.onRun("steps", id, 0).map(RedisSteps::entries));
  }

  private static SortedMap<Integer, byte[]> entries(Script.Reply reply) {
    SortedMap<Integer, byte[]> entries = new TreeMap<>();
    List<?> fields = reply.isYes() ? (List<?>) reply.items().get(1) : List.of();
    for (int i = 0; i < fields.size(); i += 2) {
      entries.put(Integer.valueOf(Lua.textOf(fields.get(i))), (byte[]) fields.get(i + 1));
    }
    return entries;
  }
}
