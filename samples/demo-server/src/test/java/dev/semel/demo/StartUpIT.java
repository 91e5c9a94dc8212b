package dev.semel.demo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.settings.Settings;
import dev.semel.rig.Answer;
import dev.semel.rig.Child;
import dev.semel.rig.Io;
import dev.semel.rig.RedisServer;
import java.util.List;
import org.junit.jupiter.api.Test;

class StartUpIT {
  static void expectOneLine(String words, String... flags) {
    try (Child demo = Demo.run(flags)) {
      assertThat(demo.exitCode()).isNotZero();
      assertThat(demo.output()).hasLineCount(1).contains(words).doesNotContain("s3cret");
    }
  }

  @Test
  void unreachableStoreGetsOneLine() {
    int port = Io.freePort();
    expectOneLine("127.0.0.1:" + port, "--port=0", "--store", "redis://:s3cret@127.0.0.1:" + port);
  }

  @Test
  void slipsGetOneLineThatNamesTheCure() {
    expectOneLine("Did you mean --port?", "--prot=1");
    expectOneLine("such as 500ms", "--lease", "soon");
    expectOneLine("needs a value", "--store");
  }

  @Test
  void helpListsEverySetting() {
    try (Child demo = Demo.run("--help")) {
      assertThat(demo.exitCode()).isZero();
      assertThat(demo.output())
          .contains(Settings.all().stream().map(setting -> "--" + setting.name()).toList());
    }
  }

  @Test
  void twoServersOnOneRedisReplayEachOtherAlsoAfterRestart() {
    try (RedisServer redis = RedisServer.start()) {
      Answer first;
      try (var a = new Demo("--store", redis.url());
          var b = new Demo("--store", redis.url())) {
        first = a.post("/payments").key("k").send();
        assertThat(b.post("/payments").key("k").send().text()).isEqualTo(first.text());
        assertThat(List.of(a.payments(), b.payments())).containsExactly(1, 0);
      }
      try (var a = new Demo("--store", redis.url());
          var b = new Demo("--store", redis.url())) {
        for (Demo restarted : List.of(a, b)) {
          assertThat(restarted.post("/payments").key("k").send().text()).isEqualTo(first.text());
          assertThat(restarted.payments()).isZero();
        }
      }
    }
  }
}
