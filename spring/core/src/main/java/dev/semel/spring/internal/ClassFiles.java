package dev.semel.spring.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.core.io.ClassPathResource;

/** Reads the application's byte code. */
public final class ClassFiles {
  private ClassFiles() {}

  /**
   * Shows a class to the visitor, unless it was generated and so has no file.
   *
   * @param name as a class file spells it, with slashes
   * @return whether it has a file
   */
  public static boolean visit(String name, @Nullable ClassLoader loader, ClassVisitor visitor) {
    var classFile = new ClassPathResource(name + ".class", loader);
    if (!classFile.exists()) {
      return false;
    }
    try {
      new ClassReader(classFile.getContentAsByteArray()).accept(visitor, ClassReader.SKIP_FRAMES);
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
