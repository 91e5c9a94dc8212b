package dev.semel.internal.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.internal.ByteWriter;
import dev.semel.store.StoreException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompressionTest {
  private static final byte[] NONE = {};
  private static final byte[] TRAILER = {1, 2, 3};

  private final Compression compression = new Compression(128);

  @ParameterizedTest
  @ValueSource(ints = {0, 2049, 16384, 32767, 32768, 32769, 65536, 1 << 20})
  void textComesBackAtAnyLength(int length) {
    for (int letters : new int[] {1, 16, 256}) {
      byte[] plain = text(length, letters);
      byte[] dictionary = text(length / 2, letters);

      assertThat(compression.inflate(compression.deflate(plain, dictionary, TRAILER), dictionary))
          .isEqualTo(plain);
      assertThat(compression.trailer(compression.deflate(plain, NONE, TRAILER))).isEqualTo(TRAILER);
    }
    assertThat(compression.deflate(text(length, 256), NONE, NONE)).isNull();
  }

  /** Earlier releases gave zlib the whole text and the whole dictionary at once. */
  @Test
  void streamThatWasMadeInOneCallOpens() {
    byte[] dictionary = text(100_000, 256);
    byte[] plain = Arrays.copyOfRange(dictionary, 70_000, 200_000);
    var deflater = new Deflater(Deflater.BEST_SPEED, true);
    deflater.setDictionary(dictionary);
    deflater.setInput(plain);
    deflater.finish();
    var stream = new byte[plain.length];
    int size = deflater.deflate(stream);
    deflater.end();

    byte[] stored = new ByteWriter(8).number(plain.length).put(stream, 0, size).toByteArray();

    assertThat(size).as("it leans on the dictionary").isLessThan(10_000);
    assertThat(compression.inflate(stored, dictionary)).isEqualTo(plain);
  }

  @Test
  void streamThatIsCutShortOrHasTheWrongLengthIsUnreadable() {
    byte[] whole = compression.deflate(text(100_000, 2), NONE, NONE);
    byte[] longer = whole.clone();
    longer[0]++;
    byte[] shorter = whole.clone();
    shorter[0]--;

    for (byte[] damaged : List.of(Arrays.copyOf(whole, whole.length - 1), longer, shorter)) {
      assertThatThrownBy(() -> compression.inflate(damaged, NONE))
          .isInstanceOf(StoreException.class);
    }
  }

  /** The JVM logs each collection that had to wait for native code to let go of an array. */
  @Test
  void manyLargeTextsAtOnceNeverHoldUpTheCollector() throws Exception {
    Process crowd =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:+UseG1GC",
                "-Xlog:gc",
                "-cp",
                System.getProperty("java.class.path"),
                Crowd.class.getName())
            .redirectErrorStream(true)
            .start();

    String output = new String(crowd.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

    assertThat(crowd.waitFor()).isZero();
    assertThat(output).contains("Pause Young").doesNotContain("GCLocker", "OutOfMemoryError");
  }

  static final class Crowd {
    public static void main(String[] arguments) {
      var compression = new Compression(128);
      byte[] plain = text(1 << 20, 2);
      Runnable work =
          () -> {
            for (int i = 0; i < 3; i++) {
              var unused = compression.inflate(compression.deflate(plain, NONE, NONE), NONE);
            }
          };
      work.run();
      Stream.generate(() -> new Thread(work)).limit(32).forEach(Thread::start);
    }

    private static byte[] text(int length, int letters) {
      var random = new Random(length);
      var text = new byte[length];
      for (int i = 0; i < length; i++) {
        text[i] = (byte) random.nextInt(letters);
      }
      return text;
    }
  }

  private static byte[] text(int length, int letters) {
    return Crowd.text(length, letters);
  }
}
