package dev.semel.webflux;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.reactivestreams.Publisher;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.codec.multipart.FilePart;
import org.springframework.http.server.reactive.HttpHandlerDecoratorFactory;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.util.MultiValueMap;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RequestPart;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.ServerWebExchangeDecorator;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Filters in front of Semel see, and make, the same as without it. Only {@code /on} is guarded. */
@ExtendWith(LoopWatch.class)
class FiltersInFrontTest {
  private static final String CARD = "4111111111111111";

  @AutoClose static final App app = new App(List.of(Beans.class), "semel.paths=/on/**");

  record Transfer(String account, String amount) {}

  @RestController
  @RequestMapping({"/on", "/off"})
  static class Beans {
    @PostMapping("/form")
    String form(Transfer transfer) {
      return transfer.account() + " " + transfer.amount();
    }

    @PostMapping("/raw")
    Mono<Void> raw(ServerWebExchange exchange) {
      return exchange.getResponse().writeWith(exchange.getRequest().getBody());
    }

    @PostMapping("/upload")
    Mono<String> upload(@RequestPart FilePart file) {
      return DataBufferUtils.join(file.content())
          .map(
              content -> {
                String text = content.readableByteCount() + " bytes";
                DataBufferUtils.release(content);
                return text;
              });
    }

    /** Spring 7.1.0's multipart parser fails if a read happens to end one byte past a boundary. */
    @Bean
    HttpHandlerDecoratorFactory uploadsInOnePiece() {
      return next ->
          (request, response) ->
              next.handle(
                  !request.getPath().value().endsWith("/upload")
                      ? request
                      : new ServerHttpRequestDecorator(request) {
                        @Override
                        public Flux<DataBuffer> getBody() {
                          return DataBufferUtils.join(super.getBody()).flux();
                        }
                      },
                  response);
    }

    /** Spring Security does this to find a CSRF token. */
    @Bean
    @Order(-299)
    WebFilter readsParts() {
      return (exchange, chain) ->
          exchange.getMultipartData().then(Mono.defer(() -> chain.filter(exchange)));
    }

    @PostMapping("/card")
    Mono<Void> card(
        @RequestParam String as, @RequestParam int padding, ServerHttpResponse response) {
      byte[] text = (CARD + " ".repeat(padding)).getBytes(UTF_8);
      Mono<DataBuffer> body = Mono.fromSupplier(() -> response.bufferFactory().wrap(text));
      if (as.equals("sized")) {
        response.getHeaders().setContentLength(text.length);
      }
      return as.equals("flushed")
          ? response.writeAndFlushWith(Flux.just(body))
          : response.writeWith(as.equals("single") ? body : body.flux().hide());
    }

    /**
     * It builds on the client's form when it is asked for. With {@code X-Cache} it also keeps a
     * body to read.
     */
    @Bean
    @Order(-300)
    WebFilter ownAccount() {
      return (exchange, chain) ->
          chain.filter(
              new ServerWebExchangeDecorator(exchange) {
                @Override
                public Mono<MultiValueMap<String, String>> getFormData() {
                  return super.getFormData()
                      .map(
                          form -> {
                            MultiValueMap<String, String> changed = new LinkedMultiValueMap<>(form);
                            changed.set("account", "own");
                            return changed;
                          });
                }

                @Override
                public ServerHttpRequest getRequest() {
                  String cached = exchange.getRequest().getHeaders().getFirst("X-Cache");
                  return cached == null
                      ? super.getRequest()
                      : new ServerHttpRequestDecorator(super.getRequest()) {
                        @Override
                        public Flux<DataBuffer> getBody() {
                          return Flux.just(
                              exchange.getResponse().bufferFactory().wrap(cached.getBytes(UTF_8)));
                        }
                      };
                }
              });
    }

    /** Its mask shows in which way it was given the body. */
    @Bean
    @Order(-301)
    WebFilter masking() {
      return (exchange, chain) ->
          chain.filter(
              exchange
                  .mutate()
                  .response(
                      new ServerHttpResponseDecorator(exchange.getResponse()) {
                        @Override
                        public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
                          return super.writeWith(
                              mask(Flux.from(body), body instanceof Mono ? "M" : "F"));
                        }

                        @Override
                        public Mono<Void> writeAndFlushWith(
                            Publisher<? extends Publisher<? extends DataBuffer>> body) {
                          return super.writeWith(mask(Flux.concat(body), "S"));
                        }

                        private Flux<DataBuffer> mask(Flux<DataBuffer> body, String sign) {
                          return body.map(
                              piece -> {
                                String text =
                                    piece.toString(UTF_8).replace(CARD, sign.repeat(CARD.length()));
                                DataBufferUtils.release(piece);
                                return bufferFactory().wrap(text.getBytes(UTF_8));
                              });
                        }
                      })
                  .build());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "form,false,own 5",
    "form,true,own 5",
    "raw,false,account=other&amount=5",
    "raw,true,account=other&amount=5"
  })
  void handlerGetsTheFormThatFilterSupplies(String path, boolean cached, String expected) {
    String form = "account=other&amount=5";
    Http request =
        cached
            ? app.post("/on/" + path).form(form).header("X-Cache", form)
            : app.post("/on/" + path).form(form);

    assertThat(
            Stream.of(request.at("/off/" + path), request, request).map(each -> each.send().text()))
        .containsOnly(expected);
    assertThat(request.send().outcome()).isEqualTo("200 replay");
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 200_000, 400_000})
  void handlerGetsTheFileThatAFilterHasParsed(int size) {
    Http request = Uploads.upload(app.post("/on/upload"), "cut", Uploads.noise(size));

    assertThat(
            Stream.of(request.at("/off/upload"), request, request).map(each -> each.send().text()))
        .containsOnly(size + " bytes");
    assertThat(Uploads.upload(request, "cut", Uploads.noise(size + 1)).send().outcome())
        .isEqualTo("422 key-reused");
  }

  @ParameterizedTest
  @CsvSource({"single,M", "pieces,F", "sized,F", "flushed,S"})
  void filterGetsTheResponseAndItsReplayAsTheHandlerGaveIt(String as, String sign) {
    for (int padding : List.of(0, 300_000, 2_000_000)) {
      String path = "/card?as=" + as + "&padding=" + padding;
      Http request = app.post("/on" + path);

      assertThat(
              Stream.of(request.at("/off" + path), request).map(each -> each.send().text().strip()))
          .containsOnly(sign.repeat(CARD.length()));
      Answer again = request.send();
      assertThat(again.isReplay() ? again.text().strip() : again.outcome())
          .isEqualTo(padding < 1 << 20 ? sign.repeat(CARD.length()) : "410 response-not-stored");
    }
  }
}
