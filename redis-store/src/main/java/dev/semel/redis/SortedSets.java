package dev.semel.redis;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Calls of {@code index.lua}. */
final class SortedSets {
  private SortedSets() {}

  /** Up to {@code limit} members with a score up to {@code time}, without the first few. */
  static Request<List<byte[]>> until(byte[] key, long time, int skip, int limit) {
    return call(key, Lua.text("until"), Lua.number(time), Lua.number(skip), Lua.number(limit))
        .map(SortedSets::members);
  }

  /** Up to {@code limit} members, by their bytes, of a set whose scores are all the same. */
  static Request<List<byte[]>> after(byte[] key, byte @Nullable [] member, int limit) {
    byte[] from =
        member == null
            ? Lua.text("-")
            : ByteBuffer.allocate(1 + member.length).put((byte) '(').put(member).array();
    return call(key, Lua.text("after"), from, Lua.number(limit)).map(SortedSets::members);
  }

  static Request<List<Object>> call(byte[] key, byte[]... arguments) {
    return (connection, caller) ->
        Lua.INDEX.call(connection, caller, new byte[][] {key}, arguments);
  }

  private static List<byte[]> members(List<Object> items) {
    return items.stream().map(byte[].class::cast).toList();
  }

  /** Changes to sets in one slot, which are made atomically and in order. */
  static final class Update {
    private final List<byte[]> keys = new ArrayList<>();
    private final List<byte[]> arguments = new ArrayList<>();

    /** A set that gets a member lives for at least that time. */
    Update(long lifeMillis) {
      arguments.addAll(List.of(Lua.text("update"), Lua.number(lifeMillis)));
    }

    Update add(byte[] key, long score, byte[] member) {
      return change(key, Lua.number(score), member);
    }

    Update remove(byte[] key, byte[] member) {
      return change(key, new byte[0], member);
    }

    Request<Boolean> request() {
      return keys.isEmpty()
          ? Request.answer(true)
          : (connection, caller) ->
              Lua.INDEX
                  .call(
                      connection,
                      caller,
                      keys.toArray(byte[][]::new),
                      arguments.toArray(byte[][]::new))
                  .thenApply(done -> true);
    }

    private Update change(byte[] key, byte[] score, byte[] member) {
      keys.add(key);
      arguments.addAll(List.of(score, member));
      return this;
    }
  }
}
