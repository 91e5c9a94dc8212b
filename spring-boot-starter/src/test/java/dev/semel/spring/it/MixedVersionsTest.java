package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.semel.Semel;
import dev.semel.concurrency.ConflictRetry;
import dev.semel.concurrency.Locks;
import dev.semel.concurrency.VersionedTable;
import dev.semel.memory.MemoryStore;
import dev.semel.postgres.PostgresStore;
import dev.semel.redis.RedisStore;
import dev.semel.servlet.IdempotencyFilter;
import dev.semel.store.Store;
import dev.semel.testkit.StoreContract;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.core.NestedExceptionUtils;

/**
 * Starts Semel in a class loader of its own, on class paths where one artifact has been altered.
 */
class MixedVersionsTest {
  private static final String BOM = "dev.semel:semel-bom";

  @TempDir Path temporary;

  private final List<Path> classPath =
      new ArrayList<>(
          Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
              .map(Path::of)
              .toList());

  /** The ways in. The stores get bad URLs, so that they could not connect even with no check. */
  public static class Start implements Consumer<String> {
    @Override
    public void accept(String way) {
      Object unused =
          switch (way) {
            case "operations" -> Semel.builder().set("namespace", "shop");
            case "filter" -> IdempotencyFilter.builder().store("memory");
            case "memory" -> MemoryStore.create();
            case "redis" -> RedisStore.open("");
            case "postgres" -> PostgresStore.open("");
            case "locks" -> Locks.on((Store) null);
            case "versions" -> VersionedTable.onXmin("t", "id");
            case "retries" -> ConflictRetry.builder();
            case "testkit" ->
                new StoreContract() {
                  @Override
                  protected Store store() {
                    throw new UnsupportedOperationException();
                  }
                };
            default -> {
              var application = new SpringApplication(Start.class);
              application.setWebApplicationType(WebApplicationType.NONE);
              application.setRegisterShutdownHook(false);
              yield application.run("--spring.main.banner-mode=off");
            }
          };
    }
  }

  static Stream<String> publishedModules() throws IOException {
    return Pattern.compile("<artifactId>semel-(?!bom)([a-z-]+)<")
        .matcher(Files.readString(Path.of("../bom/pom.xml")))
        .results()
        .map(match -> match.group(1));
  }

  @ParameterizedTest
  @MethodSource("publishedModules")
  void artifactOfAnotherVersionIsNamed(String module) throws IOException {
    changeVersion(editableCopyOf(module));

    expectRefusal("operations", "semel-" + module + " 9.9");
  }

  @ParameterizedTest
  @MethodSource("publishedModules")
  void artifactOfTheFirstReleaseIsNamed(String module) throws IOException {
    Files.delete(versionFile(editableCopyOf(module)));

    expectRefusal("operations", "semel-" + module + " of an older release");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "filter",
        "memory",
        "redis",
        "postgres",
        "locks",
        "versions",
        "retries",
        "testkit",
        "spring"
      })
  void everyWayInChecks(String way) throws IOException {
    changeVersion(editableCopyOf("sql-store"));

    expectRefusal(way, "semel-sql-store 9.9");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "memory",
        "redis",
        "postgres",
        "locks",
        "versions",
        "retries",
        "testkit",
        "spring"
      })
  void filterThatHasNoCheckIsNamed(String way) throws IOException {
    Path filter = editableCopyOf("filter");
    Files.delete(filter.resolve("dev/semel/internal/ArtifactVersions.class"));
    Files.delete(filter.resolve("META-INF/spring.factories"));

    expectRefusal(way, "semel-filter is older");
  }

  @Test
  void starterThatHasNoCheckIsNamedBeforeSpringInspectsIt() throws IOException {
    Path starter = editableCopyOf("spring-boot-starter");
    Files.delete(versionFile(starter));
    Files.delete(starter.resolve("META-INF/spring.factories"));

    expectRefusal("spring", "semel-spring-boot-starter of an older release");
  }

  @Test
  void twoVersionsOfOneArtifactAreBothNamed() throws IOException {
    Path original = entryOf("memory-store");
    changeVersion(editableCopyOf("memory-store"));
    classPath.add(0, original);

    expectRefusal("operations", "semel-memory-store 9.9");
  }

  @Test
  void shadedJarStartsUnlessItsVersionsDiffer() throws Exception {
    Path jar = temporary.resolve("shaded.jar");
    try (FileSystem shaded = FileSystems.newFileSystem(jar, Map.of("create", "true"))) {
      for (String module : publishedModules().toList()) {
        Path entry = entryOf(module);
        copy(entry, shaded.getPath("/"));
        classPath.remove(entry);
      }
    }
    classPath.add(jar);
    start("operations");

    try (FileSystem shaded = FileSystems.newFileSystem(jar)) {
      changeVersion(shaded.getPath("/dev/semel/redis"));
    }
    expectRefusal("operations", "semel-redis-store 9.9");
  }

  private void expectRefusal(String way, String words) {
    Throwable failure = catchThrowable(() -> start(way));
    assertThat(failure).isNotNull();
    assertThat(NestedExceptionUtils.getMostSpecificCause(failure))
        .isExactlyInstanceOf(LinkageError.class)
        .hasMessageContainingAll(words, BOM);
  }

  @SuppressWarnings("unchecked")
  private void start(String way) throws Exception {
    List<URL> urls = new ArrayList<>();
    for (Path entry : classPath) {
      urls.add(entry.toUri().toURL());
    }
    ClassLoader before = Thread.currentThread().getContextClassLoader();
    try (var loader =
        new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      Thread.currentThread().setContextClassLoader(loader);
      ((Consumer<String>) loader.loadClass(Start.class.getName()).getConstructor().newInstance())
          .accept(way);
    } finally {
      Thread.currentThread().setContextClassLoader(before);
    }
  }

  private Path entryOf(String module) {
    return classPath.stream()
        .filter(entry -> entry.toString().matches(".*/" + module + "/target/(classes|.*\\.jar)"))
        .findFirst()
        .orElseThrow();
  }

  /** Puts a class directory in the module's place. */
  private Path editableCopyOf(String module) throws IOException {
    Path entry = entryOf(module);
    Path directory = temporary.resolve(module);
    copy(entry, directory);
    classPath.set(classPath.indexOf(entry), directory);
    return directory;
  }

  private static void copy(Path entry, Path target) throws IOException {
    try (FileSystem jar = Files.isDirectory(entry) ? null : FileSystems.newFileSystem(entry)) {
      Path root = jar == null ? entry : jar.getPath("/");
      try (Stream<Path> files = Files.walk(root)) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          Path copy = target.resolve(root.relativize(file).toString());
          Files.createDirectories(copy.getParent());
          Files.copy(file, copy, StandardCopyOption.REPLACE_EXISTING);
        }
      }
    }
  }

  private static void changeVersion(Path directory) throws IOException {
    Path file = versionFile(directory);
    String text = Files.readString(file);
    assertThat(text).matches("semel-[a-z-]+ \\d\\S*\\s*");
    Files.writeString(file, text.replaceAll(" .*", " 9.9"));
  }

  private static Path versionFile(Path directory) throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      return files.filter(file -> file.endsWith("semel.version")).findFirst().orElseThrow();
    }
  }
}
