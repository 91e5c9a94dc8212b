package dev.semel.internal.json;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Checks JSON that an operator has typed. */
public final class JsonText {
  private static final ObjectReader JSON =
      new ObjectMapper().reader().with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private JsonText() {}

  /** Says where the bytes are not one JSON value, or gives null. */
  public static @Nullable String faultIn(byte[] json) {
    try {
      return JSON.readTree(json).isMissingNode() ? "it is empty" : null;
    } catch (IOException e) {
      JsonLocation place = e instanceof JsonProcessingException known ? known.getLocation() : null;
      return place == null
          ? "it is malformed"
          : "it is malformed at line " + place.getLineNr() + ", column " + place.getColumnNr();
    }
  }
}
