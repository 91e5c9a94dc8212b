package dev.semel.spring.internal.webmvc;

import dev.semel.servlet.internal.HandlerReport;
import dev.semel.servlet.internal.PendingTransaction;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.core.PriorityOrdered;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/**
 * Hears of an exception before any other resolver turns it into a response. It rolls a
 * transactional run back at once, so that exception handlers can use the database.
 */
final class ThrowWatch implements HandlerExceptionResolver, PriorityOrdered {
  @Override
  public @Nullable ModelAndView resolveException(
      HttpServletRequest request,
      HttpServletResponse response,
      @Nullable Object handler,
      Exception failure) {
    HandlerReport report = HandlerReport.of(request).orElse(null);
    if (report == null) {
      return null;
    }
    HandlerWatch watch = HandlerWatch.of(request);
    if (watch != null) {
      watch.failed(request, failure);
    } else {
      if (handler == null) {
        // The upload could not be read, which the dispatcher servlet tries first of all.
        report.notBegunIn(request);
      }
      report.threw(failure);
    }
    PendingTransaction.of(request).ifPresent(PendingTransaction::undo);
    report.undoIfRefused(failure);
    return null;
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }
}
