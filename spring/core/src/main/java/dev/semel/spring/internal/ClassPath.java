package dev.semel.spring.internal;

import org.springframework.util.ClassUtils;

/** Asks for the libraries that an application may do without. */
public final class ClassPath {
  private ClassPath() {}

  public static boolean has(String className) {
    return ClassUtils.isPresent(className, ClassPath.class.getClassLoader());
  }
}
