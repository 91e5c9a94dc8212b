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
   */
  public static void visit(String name, @Nullable ClassLoader loader, ClassVisitor visitor) {
    var classFile = new ClassPathResource(name + ".class", loader);
    try {
      if (classFile.exists()) {
        new ClassReader(classFile.getContentAsByteArray()).accept(visitor, ClassReader.SKIP_FRAMES);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
