package dev.semel.servlet.internal;

import dev.semel.internal.content.HeaderValue;
import dev.semel.internal.content.KeyValues;
import dev.semel.internal.content.MultipartReader;
import dev.semel.internal.content.PartsDigest;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.Part;
import java.io.IOException;
import java.io.InputStream;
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

  static Content read(
      HttpServletRequest request, Route route, HeaderValue type, Framework.UploadUse use)
      throws IOException, BadRequest {
    if (!type.isMultipartForm() && use == Framework.UploadUse.RAW) {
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
        if (use == Framework.UploadUse.PARTS || !(parsesNoSuchType || mayBeUnconfigured(failure))) {
          return broken(type, null, failure);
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

  private static Content parsed(Collection<Part> parts, Route route, HeaderValue type)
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
    return Content.of(type, Content.byValue(digest.finish()), keys, null);
  }

  private static Content raw(
      HttpServletRequest request, Route route, HeaderValue type, @Nullable Exception failure)
      throws IOException, BadRequest {
    Body body = ContentReader.take(request, route.maxUpload);
    if (body == null) {
      return failure != null
          ? broken(type, null, failure)
          : Content.of(type, Content.unlikeAnyOther(), new KeyValues(), null);
    }
    return digest(body, request, route, type, failure);
  }

  private static Content digest(
      Body body,
      HttpServletRequest request,
      Route route,
      HeaderValue type,
      @Nullable Exception failure)
      throws IOException {
    boolean kept = false;
    try {
      var keys = new KeyValues();
      byte[] value = MultipartReader.digest(body.open(), type, route.fields, keys);
      long declared = request.getContentLengthLong();
      // If the container began to parse and then gave up, this is only what it left.
      boolean whole = declared >= 0 ? body.size() >= declared : value != null;
      Content content =
          failure != null && !whole
              ? broken(type, body, failure)
              : new Content(
                  type,
                  value != null ? Content.byValue(value) : Content.byBytes(body),
                  new byte[0],
                  keys,
                  body,
                  failure,
                  false,
                  null);
      kept = true;
      return content;
    } finally {
      if (!kept) {
        body.close();
      }
    }
  }

  private static Content broken(HeaderValue type, @Nullable Body rest, Exception failure) {
    return new Content(
        type, Content.unlikeAnyOther(), new byte[0], new KeyValues(), rest, failure, true, null);
  }
}
