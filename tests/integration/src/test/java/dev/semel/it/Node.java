package dev.semel.it;

import static dev.semel.rig.Wait.until;

import dev.semel.rig.Answer;
import dev.semel.rig.Child;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.servlet.IdempotencyFilter;
import jakarta.servlet.DispatcherType;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** A site in a JVM of its own, which can be frozen, killed, or given a small heap. */
final class Node implements AutoCloseable {
  final int port = Io.freePort();
  final Child process;

  /** Its handler waits until this file is gone. */
  private final Path hold = Io.get(() -> Files.createTempFile("semel-test-", ".hold"));

  Node(Container container, List<String> jvmOptions, String... settings) {
    this(System.getProperty("java.class.path"), container, jvmOptions, settings);
  }

  Node(String classPath, Container container, List<String> jvmOptions, String... settings) {
    List<String> command = new ArrayList<>(jvmOptions);
    command.addAll(
        List.of(
            "-cp",
            classPath,
            Node.class.getName(),
            container.name(),
            Integer.toString(port),
            hold.toString()));
    command.addAll(List.of(settings));
    process = Child.java(command.toArray(String[]::new)).awaitOutput("node is up");
  }

  public static void main(String[] arguments) throws InterruptedException {
    IdempotencyFilter guard =
        Site.settings(Arrays.copyOfRange(arguments, 3, arguments.length)).build();
    var site =
        new Site(
            Container.valueOf(arguments[0]),
            guard,
            Integer.parseInt(arguments[1]),
            EnumSet.of(DispatcherType.REQUEST));
    site.handler =
        (request, response) -> {
          System.out.println("handler ran");
          until(() -> !Files.exists(Path.of(arguments[2])));
          String size = request.getHeader("X-Size");
          if (size != null) {
            filler(Long.parseLong(size)).transferTo(response.getOutputStream());
            return;
          }
          InputStream body =
              request.getRequestURI().equals("/upload")
                  ? request.getPart("file").getInputStream()
                  : request.getInputStream();
          response
              .getWriter()
              .print(
                  body.transferTo(OutputStream.nullOutputStream())
                      + " bytes in run "
                      + UUID.randomUUID());
        };
    System.out.println("node is up");
    Thread.currentThread().join();
  }

  /** That many bytes, without the memory for them. */
  static InputStream filler(long size) {
    return new InputStream() {
      private long left = size;

      @Override
      public int read() {
        return read(new byte[1], 0, 1) < 0 ? -1 : 'x';
      }

      @Override
      public int read(byte[] target, int offset, int length) {
        int count = (int) Math.min(length, left);
        Arrays.fill(target, offset, offset + count, (byte) 'x');
        left -= count;
        return count == 0 && length > 0 ? -1 : count;
      }
    };
  }

  long runs() {
    return process.output().lines().filter("handler ran"::equals).count();
  }

  CompletableFuture<Answer> begin(Http request) {
    CompletableFuture<Answer> answer = request.to(port).start();
    until(() -> runs() > 0);
    return answer;
  }

  void letHandlersGo() {
    hold.toFile().delete();
  }

  @Override
  public void close() {
    process.close();
    letHandlersGo();
  }
}
