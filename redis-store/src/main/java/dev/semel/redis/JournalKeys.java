package dev.semel.redis;

import dev.semel.store.RecordId;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.models.partitions.Partitions;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Names the journals. A single server has one. A cluster has 64, whose slots are spread evenly, so
 * that nearly every shard has one. Their names do not depend on the shards, so a sweep finds every
 * entry wherever slots have moved.
 */
final class JournalKeys {
  private static final int COUNT = 64;
  private static final List<String> TAGS = tags();
  private static final int[] SLOTS = TAGS.stream().mapToInt(SlotHash::getSlot).toArray();

  private final Map<String, List<String>> byNamespace = new ConcurrentHashMap<>();
  private final List<String> tags;

  /**
   * A journal for a record.
   *
   * @param isNear whether it is on the record's server
   */
  record Choice(String journal, boolean isNear) {}

  JournalKeys(boolean isCluster) {
    tags = isCluster ? TAGS : List.of(Layout.SHARED);
  }

  List<String> all(String namespace) {
    return byNamespace.computeIfAbsent(
        namespace, name -> tags.stream().map(tag -> Layout.journal(name, tag)).toList());
  }

  /** The first one on the record's shard, so that a shard's claims share their writes. */
  Choice choose(Connection connection, RecordId id) {
    List<String> journals = all(id.namespace());
    Partitions shards = connection.shards();
    if (shards == null) {
      return new Choice(journals.get(0), true);
    }
    int slot = SlotHash.getSlot(id.reference());
    Object shard = shards.getMasterBySlot(slot);
    for (int i = 0; shard != null && i < COUNT; i++) {
      if (shard.equals(shards.getMasterBySlot(SLOTS[i]))) {
        return new Choice(journals.get(i), true);
      }
    }
    return new Choice(journals.get(slot % COUNT), false);
  }

  /** For each 64th of the slots, the smallest number that falls into it. */
  private static List<String> tags() {
    Map<Integer, String> found = new TreeMap<>();
    for (int number = 0; found.size() < COUNT; number++) {
      String tag = Integer.toString(number);
      found.putIfAbsent(SlotHash.getSlot(tag) * COUNT / SlotHash.SLOT_COUNT, tag);
    }
    return List.copyOf(found.values());
  }
}
