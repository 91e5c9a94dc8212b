package dev.semel.dropwizard;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Attempt;
import dev.semel.rest.IdempotencyFeature;
import dev.semel.rest.Idempotent;
import jakarta.inject.Provider;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import org.glassfish.jersey.server.ApplicationHandler;
import org.glassfish.jersey.server.ResourceConfig;
import org.junit.jupiter.api.Test;

/** What cannot work stops a Jersey application, with a message that names the cure. */
class StartUpTest {
  @Path("pay")
  public static class TakesAttempt {
    @POST
    public void pay(@Context Attempt attempt) {}
  }

  @Path("pay")
  public static class WritesToServlet {
    @POST
    public void pay(@Context HttpServletResponse response) {}
  }

  @Path("pay")
  public static class Misspelt {
    @POST
    @Idempotent("retension=7d")
    public void pay() {}
  }

  @Path("pay")
  public static class OnRead {
    @GET
    @Idempotent
    public String read() {
      return "";
    }
  }

  @Path("pay")
  public static class ReadsFromServlet {
    @POST
    public void pay(@Context HttpServletRequest request) {}
  }

  public static class Bag {
    @Context Provider<HttpServletResponse> response;
  }

  @Path("pay")
  public static class WritesThroughBean {
    @POST
    public void pay(@BeanParam Bag bag) {}
  }

  @Test
  void stopsForWhatCannotWork() {
    assertStops(WritesThroughBean.class, "paths", "/**", "servlet's response");
    assertStops(TakesAttempt.class, "exclude-paths", "/pay", "nothing guards it");
    assertStops(
        TakesAttempt.class, "paths", "/pay,/api/pay", "without the application's base path");
    assertStops(TakesAttempt.class, "transactional", "true", "transactional");
    assertStops(WritesToServlet.class, "paths", "/**", "servlet's response");
    assertStops(ReadsFromServlet.class, "paths", "/**", "take the body as a parameter");
    assertStops(Misspelt.class, "paths", "", "Did you mean 'retention'");
    assertStops(OnRead.class, "paths", "", "nothing to guard");
  }

  private static void assertStops(Class<?> resource, String setting, String value, String message) {
    var application =
        new ResourceConfig(resource)
            .register(IdempotencyFeature.builder().set(setting, value).build());
    assertThatThrownBy(() -> new ApplicationHandler(application)).hasMessageContaining(message);
  }
}
