package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Attempt;
import dev.semel.Decision;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.StandInAttempt;
import dev.semel.rig.Tier;
import dev.semel.spring.test.AutoConfigureSemel;
import dev.semel.spring.test.SemelTester;
import jakarta.servlet.Filter;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.MvcResult;
import org.springframework.test.web.servlet.request.MockHttpServletRequestBuilder;
import org.springframework.test.web.servlet.request.MockMvcRequestBuilders;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.context.WebApplicationContext;

/** An application's own tests, through MockMvc. */
@Tag(Tier.QUICK)
class UsersTestsTest {
  private static MockMvc mvc(WebApplicationContext context) {
    return MockMvcBuilders.webAppContextSetup(context)
        .addFilters(context.getBeanProvider(Filter.class).orderedStream().toArray(Filter[]::new))
        .build();
  }

  private static MockHttpServletRequestBuilder order(String path) {
    return MockMvcRequestBuilders.post(path)
        .header("Idempotency-Key", "same")
        .contentType("application/json")
        .content("{}");
  }

  @Nested
  @SpringBootTest(
      classes = {App.Base.class, Orders.class},
      properties = "semel.paths=/api/**")
  @AutoConfigureSemel
  class Guarded {
    @Autowired SemelTester semel;
    private MockMvc mvc;

    @BeforeEach
    void clear(WebApplicationContext context) {
      semel.clear();
      mvc = mvc(context);
    }

    private String body(String path) throws Exception {
      return mvc.perform(order(path)).andReturn().getResponse().getContentAsString();
    }

    @Test
    void replaysUntilItIsCleared() throws Exception {
      String first = body("/api/orders");

      assertThat(body("/api/orders")).isEqualTo(first);
      semel.clear();
      assertThat(body("/api/orders")).startsWith("run").isNotEqualTo(first);
    }

    @Test
    void asyncDispatchIsRecorded() throws Exception {
      MvcResult started = mvc.perform(order("/api/future")).andReturn();
      String first =
          mvc.perform(MockMvcRequestBuilders.asyncDispatch(started))
              .andReturn()
              .getResponse()
              .getContentAsString();

      assertThat(body("/api/future")).startsWith("run").isEqualTo(first);
    }

    @Test
    void outcomeCanBeForced() throws Exception {
      semel.forceNext(Decision.OUTCOME_UNKNOWN);

      assertThat(body("/api/orders")).contains("outcome-unknown");
      assertThat(body("/api/orders")).startsWith("run");
    }
  }

  @Nested
  @SpringBootTest(classes = {App.Base.class, NoEffectTest.BehindInterface.class})
  class Mocked {
    @MockitoBean NoEffectTest.BehindInterface service;

    @Test
    void mockOfAnnotatedServiceNeedsNoProxy(WebApplicationContext context) {
      assertThat(context.getBean(NoEffectTest.BehindInterface.class)).isSameAs(service);
    }
  }

  @Nested
  @SpringBootTest(
      classes = {App.Base.class, Orders.class},
      properties = {"semel.paths=/api/**", "semel.enabled=false"})
  @AutoConfigureSemel
  class Disabled {
    @Test
    void handlersGetStandInsAndWorkSimplyRuns(WebApplicationContext context) throws Exception {
      context.getBean(SemelTester.class).clear();
      Operation<String> operation = context.getBean(Semel.class).operation("test", String.class);
      MockMvc mvc = mvc(context);

      assertThat(mvc.perform(order("/api/attempt")).andReturn().getResponse().getContentAsString())
          .endsWith("false");
      assertThat(
              mvc.perform(
                      order("/api/attempt")
                          .requestAttr(Attempt.class.getName(), StandInAttempt.of("given")))
                  .andReturn()
                  .getResponse()
                  .getContentAsString())
          .isEqualTo("given true");
      operation.run("key", attempt -> "first");
      assertThat(operation.run("key", Attempt::key)).isEqualTo(new Outcome.Done<>("key", false));
    }
  }
}
