package dev.semel.shop;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.web.bind.MethodArgumentNotValidException;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.context.request.WebRequest;
import org.springframework.web.servlet.mvc.method.annotation.ResponseEntityExceptionHandler;

/** Names the field that is wrong, where Spring would only say that the content is invalid. */
@RestControllerAdvice
class BadRequests extends ResponseEntityExceptionHandler {
  @Override
  protected @Nullable ResponseEntity<Object> handleMethodArgumentNotValid(
      MethodArgumentNotValidException e,
      HttpHeaders headers,
      HttpStatusCode status,
      WebRequest request) {
    return answer(
        status,
        e.getFieldErrors().stream()
            .map(
                error ->
                    "'%s' %s."
                        .formatted(
                            error.getField(),
                            error.getRejectedValue() == null
                                ? "is missing"
                                : error.getDefaultMessage()))
            .sorted()
            .collect(joining(" ")));
  }

  @Override
  protected @Nullable ResponseEntity<Object> handleHttpMessageNotReadable(
      HttpMessageNotReadableException e,
      HttpHeaders headers,
      HttpStatusCode status,
      WebRequest request) {
    if (e.getMostSpecificCause() instanceof JsonParseException malformed) {
      JsonLocation place = malformed.getLocation();
      return answer(
          status,
          "The JSON is malformed at line %d, column %d."
              .formatted(place.getLineNr(), place.getColumnNr()));
    }
    if (e.getCause() instanceof JsonMappingException wrong && !wrong.getPath().isEmpty()) {
      JsonMappingException.Reference field = wrong.getPath().get(0);
      return answer(status, "'" + field.getFieldName() + "' must be " + expected(wrong) + ".");
    }
    return answer(status, "The body must be a JSON object.");
  }

  private static String expected(JsonMappingException wrong) {
    Class<?> type = wrong instanceof MismatchedInputException input ? input.getTargetType() : null;
    if (String.class.equals(type)) {
      return "text";
    }
    return Boolean.class.equals(type) ? "true or false" : "a whole number within its limits";
  }

  private static ResponseEntity<Object> answer(HttpStatusCode status, String detail) {
    return ResponseEntity.of(ProblemDetail.forStatusAndDetail(status, detail)).build();
  }
}
