package dev.semel.redis;

import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.StepHead;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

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
    return read(id, Integer.MAX_VALUE, StepHead::data);
  }

  CompletableFuture<SortedMap<Integer, StepHead>> heads(RecordId id) {
    return read(id, StepHead.BYTES, head -> head);
  }

  private <T> CompletableFuture<SortedMap<Integer, T>> read(
      RecordId id, int bytes, Function<StepHead, T> reader) {
    return commands.send(
        RedisIndex.onRun("steps", id, 0, Lua.number(bytes)).map(reply -> entries(reply, reader)));
  }

  private static <T> SortedMap<Integer, T> entries(
      Script.Reply reply, Function<StepHead, T> reader) {
    SortedMap<Integer, T> entries = new TreeMap<>();
    for (Object step : reply.isYes() ? (List<?>) reply.items().get(1) : List.of()) {
      List<?> fields = (List<?>) step;
      var head = new StepHead((byte[]) fields.get(1), ((Long) fields.get(2)).intValue());
      entries.put(Integer.valueOf(Lua.textOf(fields.get(0))), reader.apply(head));
    }
    return entries;
  }
}
