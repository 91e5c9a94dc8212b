package dev.semel.servlet.internal.request;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.semel.internal.content.HeaderValue;
import dev.semel.internal.content.KeyValues;
import dev.semel.internal.content.MultipartReader;
import dev.semel.internal.content.PartsDigest;
import dev.semel.internal.http.BadRequest;
import dev.semel.internal.http.BodySummary;
import dev.semel.internal.http.Route;
import dev.semel.internal.http.body.Body;
import dev.semel.servlet.internal.container.TomcatBodyCopy;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.Part;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Collection;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Digests a multipart body. The container parses it where the servlet is configured for that, under
 * the servlet's limits. Elsewhere the raw body is kept for the servlet's own parser.
 */
final class Uploads {
  private Uploads() {}

  static KeptBody read(HttpServletRequest request, Route route, HeaderValue type, UploadUse use)
      throws IOException, BadRequest {
    if (!type.isMultipartForm() && use == UploadUse.RAW) {
      return raw(request, route, type, null);
    }
    try (TomcatBodyCopy copy =
        type.isMultipartForm() ? null : TomcatBodyCopy.start(request, route.maxUpload)) {
      Collection<Part> parts;
      try {
        parts = request.getParts();
      } catch (IOException | ServletException | RuntimeException failure) {
        if (copy != null) {
          copy.requireIntact();
        }
        boolean parsesNoSuchType = copy == null && !type.isMultipartForm();
        if (use == UploadUse.PARTS) {
          // The framework meets the same failure before any handler, and answers it in its own way.
          return new KeptBody(BodySummary.ofUnreadable(type), null, failure, null);
        }
        if (!parsesNoSuchType && !mayBeUnconfigured(failure)) {
          throw BadRequest.uploadRefused(failure);
        }
        if (copy != null) {
          copy.stop();
        }
        return raw(request, route, type, failure);
      }
      Body copied = copy == null ? null : copy.finish();
      if (copied != null) {
        return digest(copied, request, route, type, null);
      }
      // A wrapper that has read the body leaves the container no parts, but offers the bytes.
      return parts.isEmpty() ? raw(request, route, type, null) : parsed(parts, route, type);
    }
  }

  /** No call asks whether a servlet is configured, and the messages are translated. */
  private static boolean mayBeUnconfigured(Exception failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    return root instanceof IllegalStateException;
  }

  private static KeptBody parsed(Collection<Part> parts, Route route, HeaderValue type)
      throws IOException {
    var keys = new KeyValues();
    var digest = new PartsDigest(type, route.fields, keys);
    for (Part part : parts) {
      SortedMap<String, String> headers = new TreeMap<>();
      part.getHeaderNames()
          .forEach(name -> headers.put(name.toLowerCase(Locale.ROOT), part.getHeader(name)));
      try (InputStream content = part.getInputStream()) {
        digest.add(part.getName(), headers, content);
      }
    }
    return KeptBody.of(BodySummary.ofValue(type, digest.finish(), keys), null);
  }

  private static KeptBody raw(
      HttpServletRequest request, Route route, HeaderValue type, @Nullable Exception failure)
      throws IOException, BadRequest {
    Body body = BodyReader.take(request, route.maxUpload);
    if (body == null) {
      if (failure != null) {
        throw BadRequest.uploadRefused(failure);
      }
      return KeptBody.of(BodySummary.ofUnreadable(type), null);
    }
    return digest(body, request, route, type, failure);
  }

  private static KeptBody digest(
      Body body,
      HttpServletRequest request,
      Route route,
      HeaderValue type,
      @Nullable Exception failure)
      throws IOException, BadRequest {
    boolean kept = false;
    try {
      var keys = new KeyValues();
      byte[] value = MultipartReader.digest(body.open(), type, route.fields, keys);
      long declared = request.getContentLengthLong();
      // If the container began to parse and then gave up, this is only what it left.
      boolean whole =
          declared >= 0 ? body.size() >= declared : value != null || startsWithBoundary(body, type);
      if (failure != null && !whole) {
        throw BadRequest.uploadRefused(failure);
      }
      var content =
          new KeptBody(
              value != null
                  ? BodySummary.ofValue(type, value, keys)
                  : BodySummary.ofBytes(type, body.open(), keys),
              body,
              failure,
              null);
      kept = true;
      return content;
    } finally {
      if (!kept) {
        body.close();
      }
    }
  }

  /** The servlet's own parser may take parts that Semel's does not. */
  private static boolean startsWithBoundary(Body body, HeaderValue type) throws IOException {
    byte[] first = ("--" + type.parameters().getOrDefault("boundary", "")).getBytes(ISO_8859_1);
    return Arrays.equals(body.open().readNBytes(first.length), first);
  }
}
