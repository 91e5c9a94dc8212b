package dev.semel.internal.record;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.internal.Digest;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

class EntryCodecTest {
  private static final RecordId ID = Keys.id("test", List.of(), List.of("a"));
  private static final SecretKey OLD = new SecretKeySpec(new byte[16], "AES");
  private static final SecretKey NEW = new SecretKeySpec("n".repeat(32).getBytes(UTF_8), "AES");

  private final Random random = new Random(3);

  @Test
  void decodesWhatWasEncoded() {
    for (EntryCodec codec : List.of(codec(), codec(OLD))) {
      for (int i = 0; i < 100; i++) {
        Entry entry = entry();
        assertThat(read(codec, ID, codec.encode(ID, entry), entry.fingerprint()))
            .usingRecursiveComparison()
            .ignoringFields("fingerprint.implied")
            .isEqualTo(entry);
      }
    }
  }

  @Test
  void anyDamageIsFound() {
    EntryCodec codec = codec();
    for (int i = 0; i < 2000; i++) {
      byte[] data = codec.encode(ID, entry());
      int at = random.nextInt(data.length);
      data[at] = (byte) (data[at] + 1 + random.nextInt(255));
      byte[] damaged = random.nextBoolean() ? data : Arrays.copyOf(data, at);
      assertThatThrownBy(() -> codec.decode(damaged))
          .hasFieldOrPropertyWithValue("kind", StoreException.Kind.UNREADABLE);
    }
  }

  @Test
  void firstKeyWritesAndAllRead() {
    Entry entry = finished("card 4242");
    byte[] underOld = codec(OLD).encode(ID, entry);
    byte[] underNew = codec(NEW, OLD).encode(ID, entry);

    assertThat(new String(underOld, ISO_8859_1)).doesNotContain("4242");
    for (byte[] data : List.of(underOld, underNew, codec().encode(ID, entry))) {
      assertThat(
              ((Entry.Finished) read(codec(NEW, OLD), ID, data, Fingerprint.ANY).content()).bytes())
          .asString(UTF_8)
          .isEqualTo("card 4242");
    }
    assertThatThrownBy(() -> read(codec(OLD), ID, underNew, Fingerprint.ANY))
        .hasMessageContaining("not in encryption-keys");
  }

  @Test
  void ciphertextOpensOnlyInItsOwnRecord() {
    byte[] data = codec(OLD).encode(ID, finished("secret"));

    assertThatThrownBy(
            () -> read(codec(OLD), Keys.id("test", List.of(), List.of("b")), data, Fingerprint.ANY))
        .hasMessageContaining("copied");
  }

  @Test
  void repetitiveResultIsCompressed() {
    assertThat(codec().encode(ID, finished("item,".repeat(1000)))).hasSizeLessThan(200);
  }

  @Test
  void whatTheResponseRepeatsOfItsRequestTakesNoRoom() {
    var request = new byte[1000];
    random.nextBytes(request);
    var entry = new Entry(Fingerprint.ANY.implying(request), 0, new Entry.Finished(request, true));
    byte[] data = codec().encode(ID, entry);

    assertThat(data).hasSizeLessThan(50);
    assertThatThrownBy(() -> read(codec(), ID, data, Fingerprint.ANY))
        .hasMessageContaining("damaged");
  }

  private static Entry read(EntryCodec codec, RecordId id, byte[] data, Fingerprint fingerprint) {
    Entry entry = codec.decode(data);
    return entry.content() instanceof Entry.Packed
        ? entry.with(codec.unpack(id, entry, fingerprint))
        : entry;
  }

  private static EntryCodec codec(SecretKey... keys) {
    return new EntryCodec(List.of(keys), false);
  }

  private static Entry finished(String result) {
    return new Entry(Fingerprint.ANY, 0, new Entry.Finished(result.getBytes(UTF_8), true));
  }

  private Entry entry() {
    var bytes = new byte[random.nextInt(2000)];
    int alphabet = 1 + random.nextInt(256);
    IntStream.range(0, bytes.length).forEach(i -> bytes[i] = (byte) random.nextInt(alphabet));
    Entry.Content content =
        random.nextInt(4) == 0
            ? new Entry.Unfinished(
                List.of(Loss.values()).get(random.nextInt(4)),
                Duration.ofMillis(random.nextLong(1L << 40)))
            : new Entry.Finished(bytes, random.nextBoolean());
    return new Entry(
        (random.nextBoolean() ? Fingerprint.ANY : Fingerprint.of(new Digest().add(bytes)))
            .implying(Arrays.copyOf(bytes, random.nextInt(3) * 300)),
        random.nextLong(),
        content);
  }
}
