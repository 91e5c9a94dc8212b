package dev.semel.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.Tier;
import dev.semel.rig.Wait;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag(Tier.QUICK)
class ResponsesTest extends ContainerTest {

  @Test
  void containerIsTheOneThatWasMeant() {
    Handler version =
        (request, response) ->
            response
                .getWriter()
                .print(
                    request.getServletContext().getMajorVersion()
                        + "."
                        + request.getServletContext().getMinorVersion());

    assertThat(agree(version, NO_BODY).text())
        .isEqualTo(System.getProperty("expected.servlet", "6.0"));
  }

  @Test
  void writerThatIsNeverFlushedKeepsItsCharset() {
    for (String type :
        List.of(
            "text/plain",
            "application/json",
            "text/html",
            "text/plain;charset=UTF-8",
            "text/plain;charset=UTF-16",
            "text/plain;charset=Shift_JIS")) {
      agree(
          (request, response) -> {
            response.setContentType(type);
            response.getWriter().print("São João".repeat(300));
            response.setContentType("text/csv;charset=windows-1252");
            response.getWriter().println(7);
          },
          NO_BODY);
    }
  }

  @Test
  void pairOfSurrogatesMayComeInTwoWrites() {
    Site site = site();
    site.handler =
        (request, response) -> {
          response.setContentType("text/plain;charset=UTF-8");
          "a😀".chars().forEach(Io.get(response::getWriter)::write);
        };

    assertThat(twice(site, site.post()).text()).isEqualTo("a😀");
  }

  @Test
  void emptyResponsesReplay() {
    for (int status : new int[] {200, 204, 304}) {
      assertThat(agree((request, response) -> response.setStatus(status), NO_BODY).status())
          .isEqualTo(status);
    }
  }

  @Test
  void errorPageRendersAgain() {
    assertThat(
            agree(
                    (request, response) -> {
                      response.getOutputStream().print("draft");
                      response.sendError(402, "declined");
                    },
                    NO_BODY)
                .text())
        .isEqualTo("error page: declined");
    agree((request, response) -> response.sendError(404), NO_BODY);
  }

  @Test
  void redirectReplays() {
    assertThat(
            agree((request, response) -> response.sendRedirect("orders/7?a=b"), NO_BODY)
                .header("Location"))
        .endsWith("orders/7?a=b");
  }

  @Test
  void redirectWithItsOwnStatusReplays() {
    assertThat(
            agree(
                (request, response) -> {
                  response.getOutputStream().print("moved");
                  if (request.getServletContext().getMinorVersion() == 1) {
                    HttpServletResponse.class
                        .getMethod("sendRedirect", String.class, int.class, boolean.class)
                        .invoke(response, "/there", 303, false);
                  } else {
                    response.setStatus(303);
                    response.setHeader("Location", "/there");
                  }
                },
                NO_BODY))
        .extracting(Answer::status, Answer::text)
        .containsExactly(303, "moved");
  }

  @Test
  void forwardAndIncludeReplay() {
    Handler view =
        (request, response) -> {
          response.setStatus(202);
          response.setHeader("X-View", "1");
          response.getWriter().print("view");
        };
    assertThat(
            agree(
                    (request, response) -> {
                      response.getWriter().print("dropped");
                      request
                          .getServletContext()
                          .getRequestDispatcher("/view")
                          .forward(request, response);
                    },
                    view,
                    NO_BODY)
                .text())
        .isEqualTo("view");
    assertThat(
            agree(
                    (request, response) -> {
                      response.getWriter().print("<");
                      request.getRequestDispatcher("/view").include(request, response);
                      response.getWriter().print(">");
                    },
                    view,
                    NO_BODY)
                .text())
        .isEqualTo("<view>");
  }

  @Test
  void filterMappedForEveryDispatchDoesNotCollideWithItself() {
    Site site =
        closing(
            new Site(
                container,
                Site.settings().build(),
                Io.freePort(),
                EnumSet.allOf(DispatcherType.class)));
    for (Handler handler :
        List.<Handler>of(
            (request, response) -> request.getRequestDispatcher("/view").forward(request, response),
            (request, response) -> request.startAsync().dispatch("/view"),
            (request, response) -> response.sendError(402))) {
      site.handler = handler;
      assertThat(twice(site, site.post()).status()).isIn(201, 402);
    }
  }

  @Test
  void headersKeepTheirOrderAndRepeatsButCookiesAreNotStored() {

    assertThat(
            agree(
                    (request, response) -> {
                      response.addHeader("Link", "</b>; rel=next, </c>");
                      response.addHeader("link", "</a>");
                      response.setDateHeader("Last-Modified", 86_400_000);
                    },
                    NO_BODY)
                .header("Link"))
        .isEqualTo("</b>; rel=next, </c>|</a>");
    Site site = site();
    site.handler = (request, response) -> response.addCookie(new Cookie("a", "1"));
    Http request = site.post();

    assertThat(List.of(request.send().header("Set-Cookie"), request.send().header("Set-Cookie")))
        .containsExactly("a=1", "");
  }

  @Test
  void trailersReplay() throws IOException {
    Site site = site();
    site.handler =
        (request, response) -> {
          response.setTrailerFields(() -> Map.of("x-sum", "42"));
          response.getOutputStream().print("body");
          response.flushBuffer();
        };
    List<Boolean> seen = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      try (var request =
          new RawRequest(site.port, "/orders", "k", "TE: trailers\r\nContent-Length: 0", "")) {
        seen.add(request.chunkedResponse().contains("x-sum: 42"));
      }
    }

    assertThat(seen).containsExactly(true, true);
    assertThat(site.runs()).isOne();
  }

  @Test
  void outerHeadersAndCompressionAreFresh() throws IOException {
    Site site = site();
    site.handler =
        (request, response) -> {
          response.addHeader("Vary", "Cookie");
          response.setContentType("text/plain");
          response.getOutputStream().print("x".repeat(5000));
        };
    Http request = site.post();
    Answer zipped =
        request.header("Origin", "https://a.example").header("Accept-Encoding", "gzip").send();
    Answer plain = request.header("Origin", "https://b.example").send();

    assertThat(new GZIPInputStream(new ByteArrayInputStream(zipped.body())).readAllBytes())
        .isEqualTo(plain.body())
        .hasSize(5000);
    assertThat(
            List.of(
                plain.outcome(),
                plain.header("Access-Control-Allow-Origin"),
                plain.header("Content-Encoding")))
        .containsExactly("200 replay", "https://b.example", "");
    assertThat(plain.header("Vary").toLowerCase(Locale.ROOT))
        .containsOnlyOnce("origin")
        .containsOnlyOnce("cookie");
  }

  @Test
  void clientCannotSeeTheEndBeforeItIsRecorded() {
    Site site = site("max-response=100KB");
    List<String> retries = new ArrayList<>();
    for (Handler endsEarly :
        List.<Handler>of(
            (request, response) -> declareAndFlush(response, "text/plain", 50_000),
            (request, response) -> declareAndFlush(response, "text/event-stream", 50_000),
            (request, response) -> declareAndFlush(response, "text/plain", 200_000),
            (request, response) -> declareAndFlush(response, "text/event-stream", 0),
            (request, response) -> response.getOutputStream().close(),
            (request, response) -> response.sendRedirect("/there"))) {
      var ended = new CountDownLatch(1);
      var mayReturn = new CountDownLatch(1);
      site.handler =
          (request, response) -> {
            endsEarly.handle(request, response);
            ended.countDown();
            Wait.on(mayReturn);
          };
      Http request = site.post();
      CompletableFuture<Answer> first = request.start();
      Wait.on(ended);

      assertThat(request.send().outcome()).isEqualTo("409 in-progress");
      assertThat(first).isNotDone();
      mayReturn.countDown();
      int size = first.join().body().length;
      Answer retry = request.send();
      retries.add(retry.outcome() + " after " + size + " bytes");
      if (retry.isReplay()) {
        expectReplay(first.join(), retry);
      }
    }

    assertThat(retries)
        .containsExactly(
            "200 replay after 50000 bytes",
            "200 replay after 50000 bytes",
            "410 response-not-stored after 200000 bytes",
            "200 replay after 0 bytes",
            "200 replay after 0 bytes",
            "302 replay after 0 bytes");
    assertThat(site.runs()).isEqualTo(6);
  }

  @Test
  void responseShorterThanItSaidIsNotPassedOffAsWhole() {
    Site site = site();
    site.handler =
        (request, response) -> {
          response.setHeader("Connection", "close");
          response.setContentLength(10);
          response.getOutputStream().print("short");
        };
    Http request = site.post();
    request.send();

    assertThat(request.send().outcome()).isEqualTo("410 response-not-stored");
  }

  @Test
  void exceptionLooksAsItWouldWithoutTheFilter() {
    Site bare = site(container, null);
    Site guarded = site();
    bare.handler =
        guarded.handler =
            (request, response) -> {
              response.getOutputStream().print("half");
              throw new IllegalStateException("broken");
            };
    Http request = guarded.post();

    assertThat(essence(request.send())).isEqualTo(essence(bare.post().send()));
    assertThat(request.send().outcome()).isEqualTo("500 outcome-unknown");
  }

  @Test
  void hangUpDisturbsNeitherHandlerNorRecord() throws IOException {
    Site site = site();
    site.handler =
        (request, response) -> {
          response.setContentType("text/event-stream");
          response.flushBuffer();
          Wait.on(gate);
          for (int i = 0; i < 2000; i++) {
            response.getOutputStream().print("data: 123\n");
            response.flushBuffer();
          }
        };
    try (var request = RawRequest.whole(site, "k")) {
      assertThat(request.statusLine()).contains("200");
    }
    gate.countDown();

    assertThat(site.post().key("k").json("{}").settle().text())
        .isEqualTo("data: 123\n".repeat(2000));
    assertThat(site.runs()).isOne();
  }

  @Test
  void endlessStreamEndsOnceItCannotBeRecorded() throws IOException {
    for (String limit : List.of("max-response=64KB", "max-run=200ms")) {
      Site site = site("max-response=100MB", limit);
      var stopped = new CountDownLatch(1);
      site.handler =
          (request, response) -> {
            response.setContentType("text/event-stream");
            while (!response.getWriter().checkError()) {
              response.getWriter().print("x");
            }
            stopped.countDown();
          };
      try (var request = RawRequest.whole(site, "k")) {
        assertThat(request.statusLine()).contains("200");
      }
      Wait.on(stopped);
      assertThat(site.post().key("k").json("{}").settle().outcome())
          .isEqualTo("410 response-not-stored");
    }
  }

  private static void declareAndFlush(HttpServletResponse response, String type, int length)
      throws IOException {
    response.setContentType(type);
    response.addHeader("content-length", Integer.toString(length));
    response.flushBuffer();
    response.getOutputStream().write(new byte[length]);
    response.flushBuffer();
  }
}
