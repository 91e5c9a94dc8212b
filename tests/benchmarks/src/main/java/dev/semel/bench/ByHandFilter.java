package dev.semel.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.internal.Digest;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.HexFormat;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.web.util.ContentCachingRequestWrapper;
import org.springframework.web.util.ContentCachingResponseWrapper;

/** The guard that teams write for themselves with Spring's own tools. */
final class ByHandFilter extends HttpFilter {
  record Stored(String hash, int status, String contentType, String body) {}

  private final ObjectMapper json = new ObjectMapper();
  private final StringRedisTemplate redis;

  ByHandFilter(int port) {
    var factory = new LettuceConnectionFactory("127.0.0.1", port);
    factory.afterPropertiesSet();
    redis = new StringRedisTemplate(factory);
  }

  @Override
  protected void doFilter(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    // Spring's caching request does not give its body a second time, hence the other wrapper.
    var body =
        new BufferedBody(
            request,
            new ContentCachingRequestWrapper(request, 1 << 20)
                .getInputStream()
                .readNBytes(request.getContentLength()));
    String hash = HexFormat.of().formatHex(Digest.sha256().digest(body.bytes));
    String key = "idempotency:" + request.getHeader("Idempotency-Key");
    String found = redis.opsForValue().get(key);
    if (found != null) {
      replay(json.readValue(found, Stored.class), hash, response);
    } else if (Boolean.TRUE.equals(
        redis
            .opsForValue()
            .setIfAbsent(
                key,
                json.writeValueAsString(new Stored(hash, 409, "", "")),
                Duration.ofSeconds(30)))) {
      var recording = new ContentCachingResponseWrapper(response);
      chain.doFilter(body, recording);
      var stored =
          new Stored(
              hash,
              recording.getStatus(),
              recording.getContentType(),
              new String(recording.getContentAsByteArray(), UTF_8));
      redis.opsForValue().set(key, json.writeValueAsString(stored), Duration.ofHours(24));
      recording.copyBodyToResponse();
    } else {
      response.setStatus(409);
    }
  }

  private static void replay(Stored stored, String hash, HttpServletResponse response)
      throws IOException {
    byte[] body = stored.body().getBytes(UTF_8);
    response.setStatus(stored.hash().equals(hash) ? stored.status() : 422);
    response.setContentType(stored.contentType());
    response.setHeader("Idempotent-Replayed", "true");
    response.setContentLength(body.length);
    response.getOutputStream().write(body);
  }
}
