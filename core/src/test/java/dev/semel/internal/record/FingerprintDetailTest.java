package dev.semel.internal.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.Digest;
import dev.semel.store.RecordId;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

class FingerprintDetailTest {
  private static final RecordId ID = Keys.id("test", List.of(), List.of("a"));
  private static final Fingerprint PLAIN = Fingerprint.of(new Digest().add("a"));

  private final Random random = new Random(5);

  @Test
  void reachesTheComparisonAndLeavesTheRestAsItIs() {
    for (List<SecretKey> keys :
        List.of(List.<SecretKey>of(), List.<SecretKey>of(new SecretKeySpec(new byte[16], "AES")))) {
      var codec = new EntryCodec(keys, false);
      for (int i = 0; i < 300; i++) {
        byte[] detail = bytes(i % 5 * 16, 255);
        byte[] result = bytes(i < 20 ? i / 5 : random.nextInt(70_000), 1 << random.nextInt(9));
        var running = new Entry.Unfinished(Loss.SILENCE, Duration.ofDays(1));
        Fingerprint asking = PLAIN.detailed(detail, found -> Arrays.equals(found.detail(), detail));

        Entry claimed = codec.decode(codec.encode(ID, new Entry(asking, 0, running)));
        Entry finished =
            codec.decode(codec.encode(ID, claimed.with(new Entry.Finished(result, true))));

        for (Entry entry : List.of(claimed, finished)) {
          assertThat(codec.matches(ID, entry, asking)).isTrue();
          assertThat(codec.matches(ID, entry, PLAIN)).isTrue();
        }
        assertThat(claimed.unfinished()).isEqualTo(running);
        assertThat(Arrays.equals(codec.unpack(ID, finished, PLAIN).bytes(), result)).isTrue();
      }
    }
  }

  private byte[] bytes(int length, int alphabet) {
    var bytes = new byte[length];
    for (int i = 0; i < length; i++) {
      bytes[i] = (byte) random.nextInt(alphabet);
    }
    return bytes;
  }
}
