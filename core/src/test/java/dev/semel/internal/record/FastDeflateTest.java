package dev.semel.internal.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.ByteWriter;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import org.junit.jupiter.api.Test;

/** Every release reads results with zlib, so zlib is the judge. */
class FastDeflateTest {
  private final Random random = new Random(11);

  @Test
  void zlibReadsAnyTextWithAnyDictionary() throws DataFormatException {
    for (int i = 0; i < 3000; i++) {
      byte[] dictionary = repetitive(new byte[0], random.nextInt(i % 3 == 0 ? 6 : 5000));
      int longest = i % 5 == 0 ? 8 : i % 100 == 1 ? 200_000 : 2048;
      expectRoundTrip(repetitive(dictionary, random.nextInt(longest + 1)), dictionary);
    }
  }

  @Test
  void zlibReadsMatchesOfEveryLengthAndDistance() throws DataFormatException {
    var dictionary = new byte[FastDeflate.WINDOW + 100];
    random.nextBytes(dictionary);
    for (int from = 0; from < dictionary.length; from += from < 200 || from > 32_000 ? 1 : 31) {
      int to = Math.min(dictionary.length, from + from % 300);
      expectRoundTrip(Arrays.copyOfRange(dictionary, from, to), dictionary);
    }
    expectRoundTrip(new byte[200_000], new byte[0]);
  }

  @Test
  void textThatRepeatsItsDictionaryTakesAFewBytes() {
    byte[] order =
        "{\"customer\":\"cus_8Hq2\",\"amount\":1200,\"currency\":\"USD\"}".getBytes(UTF_8);

    assertThat(deflate(order, order).length).isLessThan(8);
  }

  private static void expectRoundTrip(byte[] text, byte[] dictionary) throws DataFormatException {
    byte[] deflated = deflate(text, dictionary);
    var inflater = new Inflater(true);
    inflater.setDictionary(dictionary);
    inflater.setInput(deflated);
    var read = new byte[text.length + 1];

    assertThat(Arrays.copyOf(read, inflater.inflate(read))).isEqualTo(text);
    assertThat(inflater.finished()).isTrue();
    assertThat(inflater.getRemaining()).as("a trailer may follow").isZero();
    assertThat(deflated.length).isLessThanOrEqualTo(text.length + text.length / 8 + 3);
    inflater.end();
  }

  private static byte[] deflate(byte[] text, byte[] dictionary) {
    var out = new ByteWriter(0);
    FastDeflate.write(text, dictionary, out);
    return out.toByteArray();
  }

  /** Random bytes, mixed with copies of earlier ones and of the source. */
  private byte[] repetitive(byte[] source, int length) {
    byte[] all = Arrays.copyOf(source, source.length + length);
    int kinds = 1 << random.nextInt(9);
    for (int at = source.length; at < all.length; ) {
      boolean copies = at > 0 && random.nextBoolean();
      int from = copies ? random.nextInt(at) : 0;
      for (int left = 1 + random.nextInt(1 << random.nextInt(10));
          left > 0 && at < all.length;
          left--) {
        all[at++] = copies ? all[from++] : (byte) ~random.nextInt(kinds);
      }
    }
    return Arrays.copyOfRange(all, source.length, all.length);
  }
}
