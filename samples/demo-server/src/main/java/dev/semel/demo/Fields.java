package dev.semel.demo;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UnsupportedEncodingException;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The fields of a request that was sent as JSON or as a form. */
final class Fields {
  static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(
              com.fasterxml.jackson.databind.DeserializationFeature.FAIL_ON_TRAILING_TOKENS,
              com.fasterxml.jackson.databind.DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);

  /** The request makes no sense, and the message says why. */
  static final class Invalid extends RuntimeException {
    Invalid(String message) {
      super(message);
    }
  }

  private final Function<String, @Nullable String> values;

  private Fields(Function<String, @Nullable String> values) {
    this.values = values;
  }

  static Fields of(HttpServletRequest request) throws IOException {
    if (!String.valueOf(request.getContentType()).toLowerCase(Locale.ROOT).contains("json")) {
      if (request.getParameterMap().keySet().stream().anyMatch(name -> name.startsWith("{"))) {
        throw new Invalid("The body looks like JSON. Send it with Content-Type: application/json.");
      }
      return new Fields(request::getParameter);
    }
    try {
      var text = new StringWriter();
      request.getReader().transferTo(text);
      JsonNode json = JSON.readTree(text.toString().replaceFirst("^\\uFEFF", ""));
      return new Fields(
          name -> json.path(name).isValueNode() ? json.path(name).asText(null) : null);
    } catch (JsonProcessingException e) {
      throw new Invalid("The body is not valid JSON: " + e.getOriginalMessage());
    } catch (UnsupportedEncodingException e) {
      throw new Invalid("The charset in Content-Type is unknown. Send UTF-8.");
    }
  }

  Optional<String> optional(String name) {
    return Optional.ofNullable(values.apply(name))
        .map(String::strip)
        .filter(value -> !value.isEmpty());
  }

  String text(String name) {
    return optional(name)
        .orElseThrow(() -> new Invalid("'" + name + "' is missing. Send it as JSON or as a form."));
  }

  BigDecimal amount(String name) {
    if (!text(name).matches("\\d{1,15}(\\.\\d{1,6})?([eE]\\+?\\d{1,2})?")) {
      throw new Invalid("'" + name + "' must be a number such as 1200 or 12.50.");
    }
    return new BigDecimal(new BigDecimal(text(name)).toPlainString());
  }

  long number(String name, long least) {
    String text = text(name);
    try {
      long value = text.length() > 30 ? -1 : new BigDecimal(text).longValueExact();
      if (value >= least) {
        return value;
      }
    } catch (NumberFormatException | ArithmeticException notWhole) {
      // Refused below, like one that is too small.
    }
    throw new Invalid("'" + name + "' must be a whole number, " + least + " or more.");
  }
}
