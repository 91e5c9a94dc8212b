package dev.semel.internal.record;

import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import dev.semel.store.RecordId;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * What a run's log says once the run is being undone. A node from before format 3 cannot read such
 * a log.
 *
 * @param exception the stored form of the one that the run ends with
 * @param undos the names of those that the run had registered; null if an operator has cancelled it
 */
public record Undoing(byte[] exception, @Nullable List<String> undos) {
  public StepEntry toEntry(Seals seals, RecordId id) {
    var out = new ByteWriter(128).block(exception).number(undos == null ? 0 : undos.size() + 1L);
    requireNonNullElse(undos, List.<String>of()).forEach(out::text);
    return seals.done(id, StepEntry.UNDOING, out.toByteArray()).as(StepEntry.State.UNDOING);
  }

  public static Undoing of(StepEntry entry, Seals seals, RecordId id) {
    var in = new ByteReader(seals.resultOf(id, entry));
    byte[] exception = in.block();
    long count = in.number() - 1;
    return new Undoing(
        exception,
        count < 0 ? null : LongStream.range(0, count).mapToObj(any -> in.text()).toList());
  }
}
