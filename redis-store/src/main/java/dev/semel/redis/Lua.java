package dev.semel.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.codec.Base16;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;

/** A script, which is sent whole only to a server that does not know it. */
final class Lua {
  static final Lua RECORD = new Lua("layout.lua", "record.lua");
  static final Lua RUN = new Lua("layout.lua", "run.lua");
  static final Lua COMPLETE = new Lua("complete.lua");
  static final Lua CONFIRM = new Lua("confirm.lua");
  static final Lua INDEX = new Lua("index.lua");

  private final byte[] source;
  private final String sha;

  private Lua(String... files) {
    source = read(files);
    sha = Base16.digest(source);
  }

  CompletionStage<List<Object>> call(
      Connection connection, Future<?> caller, byte[][] keys, byte[]... arguments) {
    return connection
        .commands()
        .<List<Object>>evalsha(sha, ScriptOutputType.MULTI, keys, arguments)
        .exceptionallyCompose(
            failure ->
                failure instanceof RedisNoScriptException && !caller.isDone()
                    ? connection.commands().eval(source, ScriptOutputType.MULTI, keys, arguments)
                    : failedFuture(failure));
  }

  byte[] source() {
    return source;
  }

  String sha() {
    return sha;
  }

  static byte[] text(String text) {
    return text.getBytes(US_ASCII);
  }

  static byte[] number(long number) {
    return text(Long.toString(number));
  }

  static String textOf(Object item) {
    return new String((byte[]) item, US_ASCII);
  }

  private static byte[] read(String... files) {
    var joined = new ByteArrayOutputStream();
    for (String file : files) {
      try (InputStream in = requireNonNull(Lua.class.getResourceAsStream(file))) {
        in.transferTo(joined);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return joined.toByteArray();
  }
}
