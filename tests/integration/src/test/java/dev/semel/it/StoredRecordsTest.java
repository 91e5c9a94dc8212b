package dev.semel.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Logs;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoredRecordsTest extends RedisTest {
  private static final String OLD_KEY = Base64.getEncoder().encodeToString(new byte[32]);
  private static final String NEW_KEY =
      Base64.getEncoder().encodeToString("k".repeat(16).getBytes(UTF_8));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "redis.call('SETRANGE', KEYS[1], 20, 'xx')|is damaged",
        "redis.call('SETRANGE', KEYS[1], 1, 'R')|record",
        "redis.call('SET', KEYS[1], '')|is damaged",
        "redis.call('SET', KEYS[1], 'something else')|is damaged",
        "redis.call('DEL', KEYS[1]) redis.call('HSET', KEYS[1], 'a', 'b')|WRONGTYPE",
        "redis.call('SETRANGE', KEYS[1], 0, string.char(2))|newer release",
        "redis.call('SETRANGE', KEYS[1], 10, string.char(9))|newer release"
      })
  void unreadableRecordNeverLeadsToSecondRun(String damage, String logged) {
    Site site = far("unknown-outcome=rerun", "store-down=pass");
    Http request = site.post().header("X-User", "ana");
    request.send();
    redis.cli("eval", damage, "1", redis.recordKeys().get(0));
    Logs logs = closing(new Logs());
    Answer again = request.send();

    assertThat(again.outcome()).isEqualTo("500 record-unreadable");
    assertThat(logs.text()).contains(logged, again.json().path("reference").asText());
    assertThat(site.runs()).isOne();
  }

  @Test
  void encryptionKeysRotate() {
    Site before = far("encryption-keys=" + OLD_KEY);
    Site during = far("encryption-keys=" + NEW_KEY + "," + OLD_KEY);
    Http early = before.post().header("X-User", "ana");
    Http late = during.post();
    Answer first = early.send();

    assertThat(redis.cli("get", redis.recordKeys().get(0))).doesNotContain(first.text());
    expectReplay(first, early.to(during.port).send());
    assertThat(outcomes(late, late.to(before.port)))
        .containsExactly("201", "500 record-unreadable");
    assertThat(before.runs() + during.runs()).isEqualTo(2);
  }

  @Test
  void redisSeesNothingOfTheClientsText() {
    Site site = far("namespace=shop");
    site.post().key("{a}*\\r\\n").header("Authorization", "s3cret").send();

    assertThat(redis.recordKeys()).singleElement().asString().matches("shop:\\{[\\w-]{43}}");
    assertThat(redis.cli("keys", "*")).doesNotContain("{a}", "s3cret");
    assertThat(Long.parseLong(redis.cli("ttl", redis.recordKeys().get(0))))
        .isBetween(86_300L, 86_400L);
  }
}
