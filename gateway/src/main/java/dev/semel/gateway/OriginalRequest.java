package dev.semel.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http2.HttpConversionUtil.ExtensionHeaderNames;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Takes a request's target to the upstream as the client wrote it, and keeps headers out that the
 * client did not send.
 *
 * <p>Spring refuses targets that browsers send, such as {@code ?a=1|2}. Its gateway merges slashes,
 * regroups the query and may escape it twice, and its HTTP client adds headers. So the original is
 * noted in a header as the request comes in, and put back as it goes out.
 */
final class OriginalRequest {
  /** Holds the names of the absent headers, between commas, and then a space and the target. */
  private static final String NOTE = "Semel-Original";

  /** Spring answers 400 to a broken escape, before any filter sees the request. */
  private static final String REFUSED_BY_SPRING = "/%";

  private static final Pattern SCHEME_AND_HOST = Pattern.compile("(?i)https?://[^/?#]*/?");
  private static final Pattern CONTROL = Pattern.compile("\\p{Cntrl}");
  private static final Pattern NOT_FOR_URI =
      Pattern.compile("[^\\w.~!$&'()*+,;=:@/?%-]|%(?!\\p{XDigit}{2})");

  private OriginalRequest() {}

  /** Gives a request of the gateway's own the target of a client's. */
  static void copyTarget(Map<String, List<String>> from, Map<String, List<String>> to) {
    String note = requireNonNull(from.get(NOTE)).get(0);
    to.put(NOTE, List.of("," + note.substring(note.indexOf(' '))));
  }

  /** Stands behind the server's decoder. */
  static final class Note extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      if (message instanceof HttpRequest request && request.decoderResult().isSuccess()) {
        note(request);
      }
      context.fireChannelRead(message);
    }
  }

  /** Stands before the client's encoder. */
  static final class Restore extends ChannelOutboundHandlerAdapter {
    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
      if (message instanceof HttpRequest request) {
        restore(request);
      }
      var unused = context.write(message, promise);
    }
  }

  private static void note(HttpRequest request) {
    String target = withoutHost(request.uri());
    boolean wholeServer = target.equals("*") && request.method().equals(HttpMethod.OPTIONS);
    if (!(target.startsWith("/") || wholeServer)
        || request.method().equals(HttpMethod.CONNECT)
        || CONTROL.matcher(target).find()) {
      request.setUri(REFUSED_BY_SPRING);
      return;
    }
    HttpHeaders headers = request.headers();
    // Netty adds these when it turns HTTP/2 into HTTP/1.1.
    for (ExtensionHeaderNames name : ExtensionHeaderNames.values()) {
      headers.remove(name.text());
    }
    var note = new StringBuilder(",");
    if (!headers.contains("transfer-encoding") && !headers.contains("content-length")) {
      // Or the HTTP client would send an empty body in chunks.
      headers.setInt("content-length", 0);
      note.append("content-length,");
    }
    for (String name : List.of("accept", "user-agent")) {
      if (!headers.contains(name)) {
        note.append(name).append(',');
      }
    }
    headers.set(NOTE, note.append(' ').append(target).toString());
    request.setUri(wholeServer ? "/" : escaped(target));
  }

  private static void restore(HttpRequest request) {
    String note = request.headers().get(NOTE);
    if (note == null) {
      return;
    }
    request.headers().remove(NOTE);
    int space = note.indexOf(' ');
    for (String name : note.substring(0, space).split(",", -1)) {
      if (!name.isEmpty()) {
        request.headers().remove(name);
      }
    }
    // Netty reads a target as Latin-1 and writes it as UTF-8.
    String target = note.substring(space + 1);
    String text = new String(target.getBytes(ISO_8859_1), UTF_8);
    request.setUri(text.indexOf('\uFFFD') < 0 ? text : escaped(target));
  }

  private static String withoutHost(String target) {
    Matcher start = SCHEME_AND_HOST.matcher(target);
    return start.lookingAt() ? "/" + target.substring(start.end()) : target;
  }

  private static String escaped(String target) {
    return NOT_FOR_URI
        .matcher(target)
        .replaceAll(found -> "%%%02X".formatted((int) found.group().charAt(0)));
  }
}
