package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;

import dev.semel.Attempt;
import dev.semel.rig.Tier;
import dev.semel.spring.Idempotent;
import dev.semel.spring.RunOnce;
import dev.semel.spring.test.AutoConfigureSemel;
import dev.semel.spring.test.SemelTester;
import jakarta.servlet.Filter;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.request.MockMvcRequestBuilders;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.WebApplicationContext;

/** An application's own tests, which cut runs off at their steps. */
@SpringBootTest(
    classes = {App.Base.class, UsersStepTestsTest.Transfers.class, UsersStepTestsTest.Api.class},
    properties = {"semel.sweep-interval=20ms", "semel.resume-pause=10ms"})
@AutoConfigureSemel
@Tag(Tier.QUICK)
class UsersStepTestsTest {
  static final List<String> done = new CopyOnWriteArrayList<>();

  @Autowired SemelTester semel;
  @Autowired Transfers transfers;
  private MockMvc mvc;

  static class Transfers {
    @RunOnce(name = "transfer", key = "#id", unknownOutcome = "resume")
    public String run(String id, Attempt attempt) {
      return chargeAndMail(attempt);
    }
  }

  @RestController
  static class Api {
    @Autowired Transfers transfers;

    @Idempotent(unknownOutcome = "resume")
    @PostMapping("/handed-on")
    String handedOn(Attempt attempt) {
      return transfers.run(attempt.derivedKey(), null);
    }

    @Idempotent(unknownOutcome = "resume")
    @PostMapping("/own")
    String own(Attempt attempt) {
      return chargeAndMail(attempt);
    }
  }

  static String chargeAndMail(Attempt attempt) {
    attempt.steps().idempotent("charge", key -> done.add("charge"));
    attempt.steps().atMostOnce("mail", key -> done.add("mail"));
    return "sent";
  }

  @BeforeEach
  void clear(WebApplicationContext context) {
    semel.clear();
    done.clear();
    mvc =
        MockMvcBuilders.webAppContextSetup(context)
            .addFilters(
                context.getBeanProvider(Filter.class).orderedStream().toArray(Filter[]::new))
            .build();
  }

  private int post(String path) throws Exception {
    return mvc.perform(MockMvcRequestBuilders.post(path).header("Idempotency-Key", "same"))
        .andReturn()
        .getResponse()
        .getStatus();
  }

  @ParameterizedTest
  @CsvSource({"charge,false,0", "charge,true,1", "mail,false,1", "mail,true,2"})
  void operationStopsAtTheCutAndIsResumed(String step, boolean after, int steps) {
    if (after) {
      semel.cutOffAfter(step);
    } else {
      semel.cutOffBefore(step);
    }
    assertThatRuntimeException().isThrownBy(() -> transfers.run("1", null));
    assertThat(done).hasSize(steps);

    semel.resume();
    assertThat(done).containsExactly("charge", "mail");
    assertThat(transfers.run("1", null)).isEqualTo("sent");
    assertThat(done).hasSize(2);
  }

  @Test
  void resumedRunCanBeCutOffAgain() {
    semel.cutOffBefore("charge");
    semel.cutOffBefore("mail");
    assertThatRuntimeException().isThrownBy(() -> transfers.run("1", null));

    semel.resume();
    assertThat(done).containsExactly("charge");
    semel.resume();
    assertThat(done).containsExactly("charge", "mail");
  }

  @Test
  void operationBehindARequestFinishesWithoutItsClient() throws Exception {
    semel.cutOffAfter("charge");
    assertThat(post("/handed-on")).isEqualTo(503);

    semel.resume();
    assertThat(done).containsExactly("charge", "mail");
    assertThat(post("/handed-on")).isEqualTo(200);
    assertThat(done).hasSize(2);
  }

  @Test
  void requestsOwnStepsAreResumedByItsRetry() throws Exception {
    semel.cutOffAfter("charge");
    assertThat(post("/own")).isEqualTo(503);
    assertThatIllegalStateException().isThrownBy(semel::resume).withMessageContaining("retry");

    assertThat(post("/own")).isEqualTo(200);
    assertThat(done).containsExactly("charge", "mail");
  }

  @Test
  void misspeltStepIsNamedBesideThoseThatRan() {
    semel.cutOffAfter("chrage");
    transfers.run("1", null);

    assertThatIllegalStateException()
        .isThrownBy(semel::resume)
        .withMessageContainingAll("after 'chrage'", "[charge, mail]");
  }

  @Test
  void clearingDropsTheRunWithItsSteps() {
    semel.cutOffAfter("charge");
    assertThatRuntimeException().isThrownBy(() -> transfers.run("1", null));
    semel.cutOffBefore("mail");
    semel.clear();

    transfers.run("1", null);
    assertThat(done).containsExactly("charge", "charge", "mail");
  }
}
