package dev.semel.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Http;
import dev.semel.rig.Tier;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The handler gets whatever the wrappers in front of the filter make of a request. */
@Tag(Tier.QUICK)
class OuterWrappersTest extends ContainerTest {
  private static final Handler PARAMETERS =
      (request, response) ->
          response
              .getWriter()
              .print(
                  request.getParameter("text")
                      + " "
                      + Arrays.toString(request.getParameterValues("text"))
                      + " "
                      + new TreeSet<>(request.getParameterMap().keySet()));

  @Test
  void formIsEscapedOnce() {
    for (String wrappers :
        List.of(
            "escaping",
            "plain,escaping,plain",
            "escaping-by-field",
            "plain,escaping-by-field",
            "escaping-stream")) {
      for (String padding : List.of("1", "x".repeat(70_000))) {
        assertThat(
                agree(
                        PARAMETERS,
                        request ->
                            request
                                .at("/orders?q=1")
                                .header("X-Wrap", wrappers)
                                .form("text=%3Cb>&more=" + padding))
                    .text())
            .as(wrappers)
            .startsWith("&lt;b> ")
            .endsWith("[more, q, text]");
      }
    }
  }

  @Test
  void formThatIsHiddenStaysHidden() {
    assertThat(
            agree(PARAMETERS, request -> request.header("X-Wrap", "proxying").form("text=1"))
                .text())
        .isEqualTo("null null []");
  }

  @Test
  void bodyIsWhatTheWrapperMakesOfIt() {
    Handler reader =
        (request, response) -> response.getWriter().print(request.getReader().readLine());
    Handler stream =
        (request, response) -> request.getInputStream().transferTo(response.getOutputStream());

    assertThat(
            agree(reader, request -> request.header("X-Wrap", "escaping-reader").json("\"<b>\""))
                .text())
        .isEqualTo("\"&lt;b>\"");
    assertThat(
            agree(stream, request -> request.header("X-Wrap", "escaping-stream").json("\"<b>\""))
                .text())
        .isEqualTo("\"&lt;b>\"");
    assertThat(
            agree(stream, request -> request.header("X-Wrap", "escaping").form("text=<b>")).text())
        .isEqualTo("text=<b>");
  }

  @Test
  void handlerStillChoosesTheCharsetAndForwards() {
    Handler chooses =
        (request, response) -> {
          request.setCharacterEncoding("UTF-8");
          response.setCharacterEncoding("UTF-8");
          request.getRequestDispatcher("/view?more=2").forward(request, response);
        };

    assertThat(
            agree(
                    chooses,
                    PARAMETERS,
                    request -> request.header("X-Wrap", "escaping").form("text=%3C%C3%A9"))
                .text())
        .isEqualTo("&lt;é [&lt;é] [more, text]");
  }

  @Test
  void wrappedFormsAreStillComparedAndLimited() {
    Site site = site("max-request=1KB");
    for (String wrapper : List.of("escaping", "escaping-by-field", "escaping-stream", "proxying")) {
      Http request = site.post().header("X-Wrap", wrapper);
      assertThat(outcomes(request.form("text=1"), request.form("text=1"), request.form("text=2")))
          .as(wrapper)
          .containsExactly("201", "201 replay", "422 key-reused");
    }
    assertThat(
            site.post()
                .header("X-Wrap", "escaping-stream")
                .form("a=" + "x".repeat(2000))
                .chunked()
                .send()
                .outcome())
        .isEqualTo("413 request-too-large");
  }
}
