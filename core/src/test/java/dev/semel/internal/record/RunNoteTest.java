package dev.semel.internal.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.internal.Digest;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

/** The stored forms of an unsettled run and of its steps. */
class RunNoteTest {
  private static final RecordId ID = Keys.ofOperation("test", "pay", "1");
  private static final Fingerprint PRINT = Fingerprint.of(new Digest().add("a"));
  private static final List<SecretKey> KEYS = List.of(new SecretKeySpec(new byte[16], "AES"));

  private final Random random = new Random(17);

  @Test
  void keyOfStepNeverChanges() {
    assertThat(Keys.ofStep("2f1f6f0e-0c1b-4d6a-9f55-3f6b1f0f7a11", "charge"))
        .isEqualTo("3f5b7e83-bd4b-4c62-9b52-17783f985fea");
  }

  @Test
  void storedBytesNeverChange() {
    var note =
        new RunNote(
            RunNote.Kind.OPERATION,
            "pay",
            Instant.ofEpochMilli(1_800_000_000_000L),
            "trace",
            Duration.ofDays(30),
            true,
            new RunNote.StoredError(
                Instant.ofEpochMilli(5), Duration.ofDays(1), new byte[] {9}, true),
            new Resumption(
                true,
                false,
                2,
                Duration.ofSeconds(4),
                new RunInput("k", Map.of("tenant", "acme"), List.of(new byte[] {1})).encode(),
                new Resumption.Unconfirmed(
                    3,
                    new EntryCodec(List.of(), false)
                        .seals()
                        .done(ID, "a", new byte[] {7})
                        .encode())));
    var entry =
        new Entry(Fingerprint.ANY, 0, new Entry.Unfinished(Loss.SILENCE, Duration.ofDays(1)), note);

    assertThat(HexFormat.of().formatHex(new EntryCodec(List.of(), false).encode(ID, entry)))
        .isEqualTo(
            "012000000080b89929ff4207010370617980a0f1c2b1340574726163658090fbd3090580b899290109010102a11f12016b010674656e616e740461636d65010101040a0101016100070ae45fdf96801588");
  }

  @Test
  void noteAndDetailComeBackFromUnfinishedAndFinishedEntries() {
    for (int i = 0; i < 500; i++) {
      var codec = new EntryCodec(i % 2 == 0 ? List.of() : KEYS, i % 3 == 0);
      RunNote note = anyNote();
      Fingerprint print =
          PRINT
              .implying(bytes())
              .detailed(i % 4 == 0 ? new byte[0] : new byte[] {2, 1, (byte) i}, null);
      byte[] result = bytes();
      for (Entry entry :
          List.of(
              new Entry(print, i, new Entry.Unfinished(Loss.EXCEPTION, Duration.ofMillis(i)), note),
              new Entry(print, i, new Entry.Finished(result, true), note))) {
        Entry read = codec.opened(ID, codec.decode(codec.encode(ID, entry)));

        assertThat(read.note()).usingRecursiveComparison().isEqualTo(note);
        assertThat(read.fingerprint().detail()).isEqualTo(print.detail());
        if (read.isWhole()) {
          assertThat(codec.unpack(ID, read, Fingerprint.ANY).bytes()).isEqualTo(result);
        }
      }
    }
  }

  @Test
  void stepOpensOnlyWholeAndInItsOwnPlace() {
    Seals seals = new EntryCodec(KEYS, false).seals();
    for (int i = 0; i < 200; i++) {
      byte[] result = bytes();
      byte[] stored = seals.done(ID, "step " + i + "é", result).encode();
      StepEntry read = StepEntry.decode(stored);
      assertThat(seals.resultOf(ID, read)).isEqualTo(result);

      assertThatThrownBy(
              () -> seals.resultOf(ID, new StepEntry("other", read.state(), read.result())))
          .isInstanceOf(StoreException.class);
      assertThatThrownBy(() -> seals.resultOf(Keys.ofOperation("test", "any", "any"), read))
          .isInstanceOf(StoreException.class);
      stored[random.nextInt(stored.length)] ^= (byte) (1 << random.nextInt(8));
      assertThatThrownBy(() -> StepEntry.decode(stored)).isInstanceOf(StoreException.class);
    }
  }

  private RunNote anyNote() {
    return new RunNote(
        List.of(RunNote.Kind.values()).get(random.nextInt(3)),
        "/zahlung/ü" + random.nextInt(),
        Instant.ofEpochMilli(random.nextLong(1L << 45)),
        random.nextBoolean() ? "" : "abc",
        anyDuration(),
        random.nextBoolean(),
        random.nextBoolean()
            ? null
            : new RunNote.StoredError(
                Instant.ofEpochMilli(random.nextLong(1L << 45)),
                anyDuration(),
                bytes(),
                random.nextBoolean()),
        random.nextBoolean()
            ? null
            : new Resumption(
                random.nextBoolean(),
                random.nextBoolean(),
                random.nextInt(1000),
                random.nextBoolean() ? null : anyDuration(),
                bytes(),
                random.nextBoolean()
                    ? null
                    : new Resumption.Unconfirmed(random.nextInt(3), bytes())));
  }

  private Duration anyDuration() {
    return Duration.ofMillis(random.nextLong(1L << random.nextInt(40)));
  }

  private byte[] bytes() {
    var bytes = new byte[random.nextInt(1 << random.nextInt(12))];
    random.nextBytes(bytes);
    return bytes;
  }
}
