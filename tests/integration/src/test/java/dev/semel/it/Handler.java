package dev.semel.it;

import static java.util.Objects.requireNonNullElse;

import dev.semel.rig.Wait;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;

/** What a test's servlet does. */
interface Handler {
  /** Answers 201 with a body that no other run has. */
  Handler CREATES =
      (request, response) -> {
        response.setStatus(201);
        response.setContentType("text/plain");
        response.getOutputStream().print(UUID.randomUUID().toString());
      };

  /** Answers with the status in {@code X-Status}, or throws if that says so. */
  Handler AS_TOLD =
      (request, response) -> {
        String told = requireNonNullElse(request.getHeader("X-Status"), "201");
        if (told.equals("throw")) {
          throw new IllegalStateException("as told");
        }
        CREATES.handle(request, response);
        response.setStatus(Integer.parseInt(told));
      };

  void handle(HttpServletRequest request, HttpServletResponse response) throws Exception;

  default Handler after(CountDownLatch gate) {
    return (request, response) -> {
      Wait.on(gate);
      handle(request, response);
    };
  }
}
