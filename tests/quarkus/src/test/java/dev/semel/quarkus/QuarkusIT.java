package dev.semel.quarkus;

import static dev.semel.resttests.Application.id;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.resttests.Launcher;
import dev.semel.resttests.RestContract;
import dev.semel.rig.Child;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.servlet.IdempotencyFilter;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.stream.Stream;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.descriptor.web.FilterDef;
import org.apache.tomcat.util.descriptor.web.FilterMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QuarkusIT extends RestContract {
  static final Launcher LAUNCHER =
      (port, store, settings) ->
          Child.java(
              Stream.of(
                      Stream.of(
                          "-Dquarkus.http.port=" + port,
                          "-Dsemel.store=" + store,
                          "-Dsemel.operators.roles=operator"),
                      Stream.of(settings).map(setting -> "-Dsemel." + setting),
                      Stream.of("-jar", "target/quarkus-app/quarkus-run.jar"))
                  .flatMap(part -> part)
                  .toArray(String[]::new));

  @Override
  protected Launcher launcher() {
    return LAUNCHER;
  }

  @Override
  protected AutoCloseable startServlet(int port, String store) throws Exception {
    var tomcat = new Tomcat();
    tomcat.setBaseDir("target/tomcat");
    tomcat.setPort(port);
    tomcat.getConnector().setProperty("address", "127.0.0.1");
    var context = tomcat.addContext("", null);
    var filter = new FilterDef();
    filter.setFilterName("semel");
    filter.setFilter(IdempotencyFilter.builder().store(store).build());
    context.addFilterDef(filter);
    var mapping = new FilterMap();
    mapping.setFilterName("semel");
    mapping.addURLPattern("/*");
    context.addFilterMap(mapping);
    Tomcat.addServlet(
        context,
        "shop",
        new HttpServlet() {
          @Override
          protected void doPost(HttpServletRequest request, HttpServletResponse response)
              throws IOException {
            response.getWriter().print("servlet");
          }
        });
    context.addServletMappingDecoded("/*", "shop");
    tomcat.start();
    return () -> {
      tomcat.stop();
      tomcat.destroy();
    };
  }

  @Test
  void methodStaysOnItsEventLoopAndSemelWaitsElsewhere() {
    assertAlike("uni", request -> request);
    assertAlike(
        "uni",
        request -> request.json("{\"amount\":1,\"currency\":\"" + "x".repeat(200_000) + "\"}"));
    assertAlike("uni?fail=409", request -> request);
    assertAlike("loop-form", request -> request.form("account=1"));
    assertAlike("loop-form", request -> upload(request, "one", 100_000));
    assertThat(app.post("/on/uni", id()).send().json().path("onLoop").asBoolean()).isTrue();
    assertThat(app.runs("decided-on-worker")).isPositive();
    assertThat(app.runs("decided-on-loop")).isZero();
  }

  @Test
  void uniOutlivesItsClient() throws IOException {
    assertOutlivesHangUp("uni");
  }

  @Test
  void invalidRequestForUniLeavesItsKeyFree() {
    Http request = app.post("/on/uni", id());
    assertThat(request.json("{\"amount\":0}").send().status()).isEqualTo(400);
    assertThat(request.send().outcome()).isEqualTo("200");
  }

  @ParameterizedTest
  @ValueSource(strings = {"fallback", "uni-fallback"})
  void refusalOfAnInterceptorIsNotTheMethodsWord(String path) {
    String id = id();
    Http own = app.post("/on/" + path + "/429", id);

    assertThat(own.send().outcome() + " " + own.send().outcome()).isEqualTo("429 429");
    assertThat(app.runs(id)).isEqualTo(2);
    assertInDoubt(path + "/500", id(), "429 replay");
  }

  @Test
  void encodedSlashStaysWithinItsSegment() {
    Http request = app.post("/raw/looks/a%2Fb", id());

    assertThat(request.send().text()).isEqualTo("a/b by POST");
    assertThat(request.send().isReplay()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"reads", "writes"})
  void methodThatGoesRoundTheRecordingStopsStartUp(String method) {
    try (Child quarkus = LAUNCHER.launch(Io.freePort(), redis.url(), "paths=/raw/" + method)) {
      assertThat(quarkus.awaitOutput("Semel cannot guard").output()).contains("Raw." + method);
      assertThat(quarkus.exitCode()).isNotZero();
    }
  }

  @Test
  void secureFieldStaysHidden() {
    assertAlike("card", request -> request);
    assertThat(app.post("/on/card", id()).send().text()).contains("alice").doesNotContain("4242");
  }

  @Test
  void replayPassesCheckThatTakesTheMethodsArguments() {
    String id = id();
    Http request = app.post("/on/accounts/alice", id);
    assertThat(request.send().outcome()).isEqualTo("200");
    assertThat(request.header("Authorization", "Bearer alice.guest.2").send().outcome())
        .isEqualTo("403");
    assertThat(request.send().outcome()).isEqualTo("200 replay");
    assertThat(app.runs(id)).isOne();
  }
}
