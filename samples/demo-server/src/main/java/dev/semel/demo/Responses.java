package dev.semel.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.Attempt;
import dev.semel.servlet.IdempotencyFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/** Writes JSON answers. */
final class Responses {
  private static final String PROCESS = UUID.randomUUID().toString();

  private Responses() {}

  /** What this process remembers. The header lets the page notice a restart. */
  static void fromMemory(HttpServletResponse response, Object value) throws IOException {
    response.setHeader("X-Process", PROCESS);
    json(response, 200, value);
  }

  static void json(HttpServletResponse response, int status, Object value) throws IOException {
    write(response, status, "application/json", value);
  }

  /** Nothing was done, so the corrected request may use the same key. */
  static void invalid(
      HttpServletRequest request, HttpServletResponse response, Fields.Invalid fault)
      throws IOException {
    IdempotencyFilter.attempt(request).ifPresent(Attempt::release);
    problem(
        response,
        400,
        "invalid-request",
        "The request is invalid",
        String.valueOf(fault.getMessage()));
  }

  static void problem(
      HttpServletResponse response, int status, String code, String title, String detail)
      throws IOException {
    write(
        response,
        status,
        "application/problem+json",
        new TreeMap<>(
            Map.of(
                "type",
                "about:blank",
                "status",
                status,
                "code",
                code,
                "title",
                title,
                "detail",
                detail)));
  }

  private static void write(HttpServletResponse response, int status, String type, Object value)
      throws IOException {
    response.setStatus(status);
    response.setContentType(type);
    response
        .getOutputStream()
        .write((Fields.JSON.writeValueAsString(value) + "\n").getBytes(UTF_8));
  }
}
