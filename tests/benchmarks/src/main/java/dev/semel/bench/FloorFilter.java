package dev.semel.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.RedisClient;
import io.lettuce.core.SetArgs;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.web.util.ContentCachingResponseWrapper;

/** The least that a guard on Redis can do: buffer both bodies, and send one or two commands. */
final class FloorFilter extends HttpFilter {
  private static final byte[] RUNNING = {};

  private final RedisCommands<byte[], byte[]> redis;

  FloorFilter(int port) {
    redis = RedisClient.create("redis://127.0.0.1:" + port).connect(ByteArrayCodec.INSTANCE).sync();
  }

  @Override
  protected void doFilter(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    var body =
        new BufferedBody(request, request.getInputStream().readNBytes(request.getContentLength()));
    byte[] key = request.getHeader("Idempotency-Key").getBytes(UTF_8);
    byte[] stored = redis.setGet(key, RUNNING, SetArgs.Builder.nx().px(30_000));
    if (stored == null) {
      var recording = new ContentCachingResponseWrapper(response);
      chain.doFilter(body, recording);
      redis.set(key, recording.getContentAsByteArray(), SetArgs.Builder.px(86_400_000));
      recording.copyBodyToResponse();
    } else {
      response.setStatus(stored.length == 0 ? 409 : 201);
      response.setContentType("application/json");
      response.setContentLength(stored.length);
      response.getOutputStream().write(stored);
    }
  }
}
