package dev.semel.spring.internal.checks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;
import org.springframework.core.io.ClassPathResource;
import org.springframework.util.ClassUtils;

/**
 * Finds a bean's calls to its own annotated method, which go round the proxy. That is a warning and
 * no more, since the annotation still holds for other beans, and the call may be meant.
 */
final class SelfCalls extends ClassVisitor {
  private final Set<String> callers = new TreeSet<>();
  private final Method target;
  private final String owner;

  private SelfCalls(Method target, Class<?> type) {
    super(SpringAsmInfo.ASM_VERSION);
    this.target = target;
    owner = Type.getInternalName(type);
  }

  static void warnOf(Class<? extends Annotation> annotation, Method method, Class<?> type) {
    var classFile =
        new ClassPathResource(Type.getInternalName(type) + ".class", type.getClassLoader());
    if (holdsItsOwnProxy(type) || !classFile.exists()) {
      return;
    }
    var calls = new SelfCalls(method, type);
    try {
      new ClassReader(classFile.getContentAsByteArray()).accept(calls, ClassReader.SKIP_DEBUG);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (!calls.callers.isEmpty()) {
      LoggerFactory.getLogger(SelfCalls.class)
          .warn(
              "@{} on {} has no effect on the calls from {} in the same class, unless they go"
                  + " through the bean's proxy. Move the method to another bean.",
              annotation.getSimpleName(),
              ClassUtils.getQualifiedMethodName(method),
              calls.callers);
    }
  }

  private static boolean holdsItsOwnProxy(Class<?> type) {
    return Stream.of(type.getDeclaredFields())
        .anyMatch(
            field ->
                field.getGenericType().getTypeName().contains(type.getName())
                    && !field.getGenericType().getTypeName().contains(type.getName() + "$"));
  }

  @Override
  public @Nullable MethodVisitor visitMethod(
      int access,
      String caller,
      String descriptor,
      @Nullable String signature,
      String @Nullable [] thrown) {
    if ((access & Opcodes.ACC_BRIDGE) != 0 || ((access & Opcodes.ACC_STATIC) != 0)) {
      return null;
    }
    return new MethodVisitor(api) {
      @Override
      public void visitMethodInsn(
          int opcode, String type, String name, String shape, boolean onInterface) {
        if (type.equals(owner)
            && name.equals(target.getName())
            && shape.equals(Type.getMethodDescriptor(target))) {
          callers.add(caller);
        }
      }

      @Override
      public void visitInvokeDynamicInsn(
          String name, String shape, Handle bootstrap, Object... arguments) {
        for (Object argument : arguments) {
          if (argument instanceof Handle reference) {
            visitMethodInsn(
                Opcodes.INVOKEVIRTUAL,
                reference.getOwner(),
                reference.getName(),
                reference.getDesc(),
                false);
          }
        }
      }
    };
  }
}
