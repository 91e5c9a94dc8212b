package dev.semel.webflux;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufAllocator;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Shows that the other tests here run where they claim to, and that their checks can fail. */
@ExtendWith(LoopWatch.class)
class LoopWatchTest {
  @Test
  void thereIsNoServletApi() {
    assertThat(ClassUtils.isPresent("jakarta.servlet.Filter", null)).isFalse();
  }

  @Test
  void seesBlocking() {
    Mono.fromCallable(() -> Files.readString(Path.of("pom.xml")) + UUID.randomUUID())
        .subscribeOn(Schedulers.parallel())
        .block();

    assertThat(LoopWatch.blocked).isNotEmpty();
    LoopWatch.blocked.clear();
  }

  @Test
  void seesLeak() {
    ByteBufAllocator.DEFAULT.directBuffer(1).writeByte(1);

    assertThat(LoopWatch.collectLeaks()).isNotEmpty();
  }
}
