package dev.semel.spring.internal.operators;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.core.io.ClassPathResource;
import org.springframework.util.MimeType;

/** The files of the operators' page. They never change: its script fetches all that it shows. */
final class PageFiles {
  static final String FOLDER = "page";
  static final String INDEX = "index.html";

  private static final Map<String, String> TYPES =
      Map.of(
          INDEX,
          "text/html",
          "style.css",
          "text/css",
          "endpoint.js",
          "text/javascript",
          "actions.js",
          "text/javascript",
          "views.js",
          "text/javascript");

  WebEndpointResponse<Object> find(String folder, String file) {
    String type = TYPES.get(file);
    if (!folder.equals(FOLDER) || type == null) {
      return new Refusal(404, "The page is at page/index.html, and an action needs POST.")
          .response();
    }
    try {
      return new WebEndpointResponse<>(
          new ClassPathResource("/dev/semel/spring/page/" + file, PageFiles.class)
              .getContentAsByteArray(),
          MimeType.valueOf(type + ";charset=UTF-8"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
