package dev.semel.internal.run;

import dev.semel.internal.settings.SettingException;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * The classes behind the names in {@code fail-on}. One that the application has given as a class
 * need not be visible to the thread's class loader, so its own loader is remembered.
 */
public final class ExceptionClasses {
  private static final Map<String, WeakReference<ClassLoader>> GIVEN = new ConcurrentHashMap<>();

  private ExceptionClasses() {}

  public static String nameOf(Class<? extends Throwable> type) {
    GIVEN.put(type.getName(), new WeakReference<>(type.getClassLoader()));
    return type.getName();
  }

  /** The loader that sees a route's or an operation's own exceptions. */
  public static ClassLoader loaderFor(ResumePolicy policy) {
    return loaderFor(policy.failOn());
  }

  static void require(String name) {
    try {
      var unused = Class.forName(name, false, loaderFor(List.of(name))).asSubclass(Throwable.class);
    } catch (ClassNotFoundException | ClassCastException e) {
      throw new SettingException(
          "Bad value for 'fail-on': '" + name + "' is not the full name of an exception class", e);
    }
  }

  private static ClassLoader loaderFor(List<String> names) {
    return names.stream()
        .flatMap(name -> Stream.ofNullable(GIVEN.get(name)))
        .flatMap(loader -> Stream.ofNullable(loader.get()))
        .findFirst()
        .orElseGet(() -> Thread.currentThread().getContextClassLoader());
  }
}
