package dev.semel.internal.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ResponseCodecTest {
  private final Random random = new Random(2);

  @Test
  void decodesWhatWasEncoded() {
    for (int i = 0; i < 300; i++) {
      var body = new byte[random.nextInt(500)];
      random.nextBytes(body);
      var ending = new Ending(List.of(Ending.Kind.values()).get(random.nextInt(4)), textOrNull());
      var response =
          new StoredResponse(
              200 + random.nextInt(800),
              textOrNull(),
              textOrNull(),
              headers(),
              body,
              random.nextBoolean(),
              headers(),
              ending);

      assertThat(ResponseCodec.decode(ResponseCodec.encode(response)))
          .usingRecursiveComparison()
          .isEqualTo(response);
    }
  }

  @Test
  void newerFormatIsUnreadable() {
    byte[] bytes = ResponseCodec.encode(StoredResponse.plain(200, List.of(), null, new byte[0]));
    bytes[0]++;

    assertThatThrownBy(() -> ResponseCodec.decode(bytes)).hasMessageContaining("newer release");
  }

  private List<StoredResponse.Header> headers() {
    return Stream.generate(
            () ->
                new StoredResponse.Header(
                    "h" + random.nextInt(3), textOrNull(), random.nextBoolean()))
        .limit(random.nextInt(5))
        .toList();
  }

  private String textOrNull() {
    return random.nextInt(4) == 0
        ? null
        : random
            .ints(random.nextInt(150), 0, 0x800)
            .mapToObj(Character::toString)
            .collect(Collectors.joining());
  }
}
