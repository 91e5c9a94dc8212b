package dev.semel.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLConnection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Stops start-up if Semel's artifacts have different versions. They call each other's internal
 * classes, so a mixture would otherwise fail later, with an error that does not say why.
 *
 * <p>Each artifact has a file {@code semel.version} in a package of its own, with its name and
 * version. Unlike a manifest, that is also there in a class directory and in a shaded jar.
 *
 * <p>Artifacts of other versions call {@link #requireSame}, so its class, name and signature must
 * never change.
 */
public final class ArtifactVersions {
  private static final String FILE = "semel.version";

  /**
   * For each artifact, a class that all its releases have, and beside which its file lies. The
   * first release has no such files, so it is known by the class alone.
   */
  private static final Map<String, String> CLASSES =
      Map.of(
          "semel-filter", "dev/semel/Semel.class",
          "semel-memory-store", "dev/semel/memory/MemoryStore.class",
          "semel-redis-store", "dev/semel/redis/RedisStore.class",
          "semel-sql-store", "dev/semel/sql/internal/SqlStore.class",
          "semel-postgres-store", "dev/semel/postgres/PostgresStore.class",
          "semel-mysql-store", "dev/semel/mysql/MySqlStore.class",
          "semel-concurrency", "dev/semel/concurrency/Locks.class",
          "semel-spring-boot-starter", "dev/semel/spring/SemelAutoConfiguration.class",
          "semel-testkit", "dev/semel/testkit/StoreContract.class");

  private static final ClassValue<Set<String>> FOUND =
      new ClassValue<>() {
        @Override
        protected Set<String> computeValue(Class<?> caller) {
          try {
            return artifactsSeenBy(caller);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        }
      };

  private ArtifactVersions() {}

  /**
   * Compares the artifacts that the caller's class loader can see.
   *
   * @throws LinkageError if they differ. Unlike an exception, it leaves a static initializer
   *     unwrapped.
   */
  public static void requireSame(Class<?> caller) {
    Set<String> found = FOUND.get(caller);
    if (found.stream().map(each -> each.substring(each.indexOf(' ') + 1)).distinct().count() > 1) {
      throw new LinkageError(
          "Semel's artifacts must all have the same version, but the class path has "
              + String.join(", ", found)
              + ". Import the BOM dev.semel:semel-bom, and declare them with no version.");
    }
  }

  /** Each as its name, a space and its version. One that is there in two versions counts twice. */
  private static Set<String> artifactsSeenBy(Class<?> caller) throws IOException {
    ClassLoader loader =
        requireNonNullElse(caller.getClassLoader(), ClassLoader.getSystemClassLoader());
    Set<String> found = new TreeSet<>();
    for (Map.Entry<String, String> artifact : CLASSES.entrySet()) {
      String type = artifact.getValue();
      List<URL> files =
          Collections.list(
              loader.getResources(type.substring(0, type.lastIndexOf('/') + 1) + FILE));
      for (URL file : files) {
        found.add(read(file));
      }
      if (Collections.list(loader.getResources(type)).size() > files.size()) {
        found.add(artifact.getKey() + " of an older release (it has no file " + FILE + ")");
      }
    }
    // The caller may be of an artifact that is newer than the list above.
    URL own = caller.getResource(FILE);
    if (own != null) {
      found.add(read(own));
    }
    return found;
  }

  private static String read(URL file) throws IOException {
    URLConnection connection = file.openConnection();
    // A cached connection would keep the jar open after its application is undeployed.
    connection.setUseCaches(false);
    try (InputStream text = connection.getInputStream()) {
      return new String(text.readAllBytes(), UTF_8).strip();
    }
  }
}
