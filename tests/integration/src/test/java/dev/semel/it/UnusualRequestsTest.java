package dev.semel.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Tier;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.Part;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Requests and calls that are rare, but that a container serves or refuses in good order. */
@Tag(Tier.QUICK)
class UnusualRequestsTest extends ContainerTest {
  private static final Handler PARTS =
      (request, response) -> {
        try {
          for (Part part : request.getParts()) {
            response.getOutputStream().print(part.getName() + "=" + part.getSize());
          }
        } catch (ServletException | IllegalStateException | IOException refused) {
          response.setStatus(413);
        }
      };

  private static Http upload(Http request, String type, String... parts) {
    String body =
        Stream.of(parts).map(part -> "--edge\r\n" + part + "\r\n").collect(Collectors.joining())
            + "--edge--\r\n";
    return request
        .at("/upload")
        .body("multipart/" + type + "; boundary=edge", body.getBytes(UTF_8));
  }

  private static String named(String content) {
    return "Content-Disposition: form-data; name=\"note\"\r\n\r\n" + content;
  }

  @Test
  void partsOfEveryMultipartTypeAreAsTheContainerGivesThem() {
    Site bare = site(container, null);
    Site site = site();
    bare.handler = PARTS;
    site.handler = PARTS;
    for (String type : List.of("mixed", "related", "Alternative")) {
      Answer expected = upload(bare.post(), type, named("text")).send();

      assertThat(essence(upload(site.post(), type, named("text")).send()))
          .isEqualTo(essence(expected));
      if (container == Container.TOMCAT) {
        assertThat(twice(site, upload(site.post(), type, named("text"))).text())
            .isEqualTo("note=4");
        // Tomcat upgrades only a small request to HTTP/2.
        site.post().method("OPTIONS").http2().send();
        assertThat(
                twice(site, upload(site.post(), type, named("x".repeat(200_000))).chunked().http2())
                    .text())
            .isEqualTo("note=200000");
      }
    }
  }

  @Test
  void partsWithNoNameCountAndTheRawBodyIsStillThere() {
    String root = "Content-ID: <root>\r\n\r\n";
    Handler echo =
        (request, response) -> request.getInputStream().transferTo(response.getOutputStream());
    Site site = site();
    Http request = site.post();

    assertThat(agree(echo, post -> upload(post, "related", root + "one")).text())
        .contains("one", "--edge--");
    assertThat(
            outcomes(
                upload(request, "related", named("a"), root + "one"),
                upload(request, "related", named("a"), root + "two")))
        .containsExactly("201", "422 key-reused");
  }

  @Test
  void servletsOwnLimitHoldsForEveryMultipartType() {
    Site site = site();
    site.handler = PARTS;
    Http request = site.post();

    assertThat(
            upload(request, "mixed", named("x".repeat((int) Site.UPLOAD_LIMIT + 1)))
                .send()
                .status())
        .isEqualTo(413);
    if (container == Container.TOMCAT) {
      assertThat(upload(request, "mixed", named("small")).send().text()).isEqualTo("note=5");
    }
  }

  @Test
  void formOfTooManyFieldsIsRefusedBeforeTheClaim() {
    Site site = site();
    site.handler =
        (request, response) -> response.getWriter().print(request.getParameterValues("a").length);
    Http request = site.post();
    Http tooMany = request.form("a=1&".repeat(10_001));

    assertThat(
            outcomes(
                tooMany,
                tooMany,
                tooMany.body(
                    Http.FORM + ";charset=nonsense", "a=1&".repeat(10_001).getBytes(UTF_8))))
        .containsOnly("413 request-too-large");
    assertThat(site.runs()).isZero();
    assertThat(twice(site, request.form("a=1&".repeat(10_000))).text()).isEqualTo("10000");
  }

  @Test
  void earlyHintsGoAheadOfTheResponse() throws IOException {
    Handler hints =
        (request, response) -> {
          response.addHeader("Link", "</a.css>; rel=preload");
          // Undertow has no early hints, and would take this for the final answer.
          if (container != Container.UNDERTOW) {
            response.sendError(103);
          }
          response.setStatus(201);
          response.getWriter().print("created");
        };
    Site site = site();
    site.handler = hints;

    try (RawRequest first = RawRequest.whole(site, "hinted")) {
      assertThat(first.statusLine()).contains(container == Container.UNDERTOW ? "201" : "103");
    }
    Answer again = site.post().key("hinted").json("{}").settle();
    assertThat(again.outcome() + " " + again.text()).isEqualTo("201 replay created");
    assertThat(site.runs()).isEqualTo(1);
  }
}
