package dev.semel.spring.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.rig.Tier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
@Tag(Tier.QUICK)
class BootVersionTest {
  @Test
  void olderBootIsNamed(CapturedOutput log) {
    Stream.of("3.4.13", "3.5.0", "3.10.1", "4.0.0-M1").forEach(BootVersion::check);

    assertThat(log.getAll()).containsOnlyOnce("Spring Boot 3.5 and later").contains("3.4.13");
    assertThatThrownBy(() -> BootVersion.check("3.3.5")).hasMessageContaining("3.5 and later");
  }
}
