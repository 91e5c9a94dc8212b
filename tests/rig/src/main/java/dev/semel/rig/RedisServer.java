package dev.semel.rig;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A real {@code redis-server}. The system property {@code redis.server} names another binary. */
public final class RedisServer implements AutoCloseable {
  private final Path folder = Io.tempFolder();
  private final int port = Io.freePort();
  private final List<String> command = new ArrayList<>();
  private Child process;

  private RedisServer(List<String> flags, String... lines) {
    List<String> config =
        new ArrayList<>(List.of("bind 127.0.0.1", "port " + port, "dir " + folder));
    if (flags.isEmpty()) {
      config.addAll(List.of("save \"\"", "repl-diskless-sync-delay 0"));
    }
    config.addAll(List.of(lines));
    command.add(System.getProperty("redis.server", "redis-server"));
    command.add(Io.get(() -> Files.write(folder.resolve("redis.conf"), config)).toString());
    command.addAll(flags);
    process = new Child(command).awaitPort(port);
  }

  /** Starts a server with more lines of configuration. */
  public static RedisServer start(String... config) {
    return new RedisServer(List.of(), config);
  }

  public static RedisServer sentinel(String... config) {
    return new RedisServer(List.of("--sentinel"), config);
  }

  public int port() {
    return port;
  }

  public String url() {
    return "redis://127.0.0.1:" + port;
  }

  public Child process() {
    return process;
  }

  /** Kills it if it lives, and starts it on the same port and files. */
  public void restart() {
    process.close();
    process = new Child(command).awaitPort(port);
  }

  /** What {@code redis-cli} prints for a command. */
  public String cli(String... words) {
    return Child.run(
            Stream.concat(
                    Stream.of("redis-cli", "--no-auth-warning", "-p", Integer.toString(port)),
                    Stream.of(words))
                .toList())
        .strip();
  }

  /**
   * The keys of its records. A journal's entry outlasts its run for a moment, so there may be other
   * keys too.
   *
   * @param options for {@code redis-cli}, such as a password or a database
   */
  public List<String> recordKeys(String... options) {
    return cli(Stream.concat(Stream.of(options), Stream.of("keys", "*:{*}")).toArray(String[]::new))
        .lines()
        .toList();
  }

  public long records() {
    return recordKeys().size();
  }

  /** The number of a field in {@code INFO}, such as {@code connected_clients:}. */
  public long info(String field) {
    Matcher value =
        Pattern.compile(Pattern.quote(field) + "(\\d+)").matcher(cli("info", "everything"));
    return value.find() ? Long.parseLong(value.group(1)) : 0;
  }

  @Override
  public void close() {
    process.close();
    Io.delete(folder);
  }
}
