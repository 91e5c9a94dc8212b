package dev.semel.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.util.Map;
import java.util.stream.Stream;

/** The request wrappers that applications put in front, chosen by the header {@code X-Wrap}. */
final class Wrappers {
  private Wrappers() {}

  static HttpServletRequest around(HttpServletRequest request) throws IOException {
    HttpServletRequest wrapped = request;
    for (String name : requireNonNullElse(request.getHeader("X-Wrap"), "").split(",", -1)) {
      wrapped =
          switch (name) {
            case "escaping" -> new Escaping(wrapped);
            case "escaping-by-field" -> new EscapingByField(wrapped);
            case "escaping-reader" -> new EscapingReader(wrapped);
            case "escaping-stream" -> new EscapingStream(wrapped);
            case "proxying" -> new Proxying(wrapped);
            case "plain" -> new HttpServletRequestWrapper(wrapped);
            default -> wrapped;
          };
    }
    return wrapped;
  }

  private static String escape(String text) {
    return text == null ? null : text.replace("&", "&amp;").replace("<", "&lt;");
  }

  private static class Escaping extends HttpServletRequestWrapper {
    Escaping(HttpServletRequest request) {
      super(request);
    }

    @Override
    public String getParameter(String name) {
      return escape(super.getParameter(name));
    }

    @Override
    public String[] getParameterValues(String name) {
      String[] values = super.getParameterValues(name);
      return values == null ? null : Stream.of(values).map(Wrappers::escape).toArray(String[]::new);
    }
  }

  private static class EscapingByField extends HttpServletRequestWrapper {
    private final HttpServletRequest original;

    EscapingByField(HttpServletRequest request) {
      super(request);
      original = request;
    }

    @Override
    public String getParameter(String name) {
      return escape(original.getParameter(name));
    }
  }

  private static class EscapingReader extends HttpServletRequestWrapper {
    EscapingReader(HttpServletRequest request) {
      super(request);
    }

    @Override
    public BufferedReader getReader() throws IOException {
      return new BufferedReader(new StringReader(escape(super.getReader().readLine())));
    }
  }

  private static class EscapingStream extends Escaping {
    EscapingStream(HttpServletRequest request) {
      super(request);
    }

    @Override
    public ServletInputStream getInputStream() throws IOException {
      return streamOf(escape(new String(super.getInputStream().readAllBytes(), UTF_8)));
    }
  }

  /** As a gateway does, it turns the form back into a body, and leaves no parameters. */
  private static class Proxying extends HttpServletRequestWrapper {
    private final String body;

    Proxying(HttpServletRequest request) {
      super(request);
      body = "text=" + request.getParameter("text");
    }

    @Override
    public ServletInputStream getInputStream() {
      return streamOf(body);
    }

    @Override
    public String getParameter(String name) {
      return null;
    }

    @Override
    public String[] getParameterValues(String name) {
      return null;
    }

    @Override
    public Map<String, String[]> getParameterMap() {
      return Map.of();
    }
  }

  private static ServletInputStream streamOf(String text) {
    var bytes = new ByteArrayInputStream(text.getBytes(UTF_8));
    return new ServletInputStream() {
      @Override
      public int read() {
        return bytes.read();
      }

      @Override
      public int read(byte[] target, int offset, int length) {
        return bytes.read(target, offset, length);
      }

      @Override
      public boolean isFinished() {
        return bytes.available() == 0;
      }

      @Override
      public boolean isReady() {
        return true;
      }

      @Override
      public void setReadListener(ReadListener listener) {
        throw new UnsupportedOperationException();
      }
    };
  }
}
