package dev.semel.spring.internal.web;

import dev.semel.spring.internal.ClassFiles;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.aspectj.AbstractAspectJAdvice;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.Label;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;
import org.springframework.util.ClassUtils;

/**
 * Reads whether an advice could call its target by itself, in place of {@code proceed()}. Nothing
 * shows such a call while it is made, and a stand-in for the target would hide its annotations and
 * fields from other aspects. In doubt the answer is yes.
 *
 * <p>It reads the advice's class, and each class that is handed the join point. They could make the
 * call if they use reflection to call a method, or take the target for more than its class.
 */
final class AdviceCode extends ClassVisitor {
  /** Their advice takes the target for other ends, such as a fallback or an expression. */
  private static final Pattern KNOWN =
      Pattern.compile(
          "(java|kotlin|org/(springframework|aspectj|aopalliance)|io/(micrometer|github/resilience4j)"
              + "|dev/semel/spring/internal)/.*");

  private static final String JOIN_POINT =
      "org/(aspectj/lang|aopalliance/intercept|springframework/aop)/[\\w/]*(Join[Pp]oint|Invocation)";
  private static final Pattern TAKES_JOIN_POINT = Pattern.compile(".*L" + JOIN_POINT + ";.*\\).*");
  private static final Pattern GIVES_TARGET =
      Pattern.compile(JOIN_POINT + "\\.get(Target|This|Proxy)");
  private static final Pattern GIVES_CLASS =
      Pattern.compile(".*\\.(getClass|getTargetClass|ultimateTargetClass|getUserClass)");
  private static final Pattern REFLECTS =
      Pattern.compile(
          "java/lang/(reflect/Method|invoke/MethodHandle)\\.invoke.*"
              + "|org/springframework/.*\\.invoke(Method|JoinpointUsingReflection)");

  private static final ClassValue<Boolean> ANSWERS =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return new AdviceCode().read(type);
        }
      };

  private final Set<String> seen = new HashSet<>();
  private final Queue<String> unread = new ArrayDeque<>();
  private boolean mayCall;

  private AdviceCode() {
    super(SpringAsmInfo.ASM_VERSION);
  }

  /** Only advice around a method can take the place of its call. */
  static boolean mayCallTarget(Advice advice, Class<?> target) {
    if (!(advice instanceof MethodInterceptor)) {
      return false;
    }
    if (!(advice instanceof AbstractAspectJAdvice ofAspect)) {
      Class<?> type = ClassUtils.getUserClass(advice);
      // A lambda's code is in the class that has written it.
      return ANSWERS.get(type.isHidden() ? type.getNestHost() : type);
    }
    Method method = ofAspect.getAspectJAdviceMethod();
    // A pointcut may bind the target to a parameter.
    return Stream.of(method.getParameterTypes()).anyMatch(type -> type.isAssignableFrom(target))
        || ANSWERS.get(method.getDeclaringClass());
  }

  private boolean read(Class<?> type) {
    follow(Type.getInternalName(type));
    while (!mayCall && !unread.isEmpty()) {
      try {
        if (!ClassFiles.visit(unread.remove(), type.getClassLoader(), this)) {
          return true;
        }
      } catch (UncheckedIOException | IllegalArgumentException unreadable) {
        return true;
      }
    }
    return mayCall;
  }

  private void follow(String type) {
    if (!KNOWN.matcher(type).matches() && seen.add(type)) {
      unread.add(type);
    }
  }

  @Override
  public void visit(
      int version,
      int access,
      String name,
      @Nullable String signature,
      String superclass,
      String[] interfaces) {
    follow(superclass);
  }

  @Override
  public MethodVisitor visitMethod(
      int access,
      String name,
      String descriptor,
      @Nullable String signature,
      String @Nullable [] thrown) {
    // Any class may implement it.
    mayCall |=
        (access & Opcodes.ACC_ABSTRACT) != 0 && TAKES_JOIN_POINT.matcher(descriptor).matches();
    return new Uses();
  }

  /** Follows the target through one method. The next instruction must ask its class, or keep it. */
  private final class Uses extends MethodVisitor {
    private final Set<Integer> variables = new HashSet<>();
    private boolean onStack;

    Uses() {
      super(AdviceCode.this.api);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String method, String shape, boolean onInterface) {
      String called = owner + "." + method;
      if (called.equals("java/util/Objects.requireNonNull")) {
        return;
      }
      onStack &= !GIVES_CLASS.matcher(called).matches();
      usedOtherwise();
      mayCall |= REFLECTS.matcher(called).matches();
      onStack = GIVES_TARGET.matcher(called).matches();
      if (TAKES_JOIN_POINT.matcher(shape).matches()) {
        follow(owner);
      }
    }

    @Override
    public void visitVarInsn(int opcode, int variable) {
      if (onStack && opcode == Opcodes.ASTORE) {
        variables.add(variable);
      } else {
        usedOtherwise();
      }
      onStack = opcode == Opcodes.ALOAD && variables.contains(variable);
    }

    @Override
    public void visitJumpInsn(int opcode, Label label) {
      onStack &= opcode != Opcodes.IFNULL && opcode != Opcodes.IFNONNULL;
      usedOtherwise();
    }

    @Override
    public void visitInvokeDynamicInsn(
        String method, String shape, Handle bootstrap, Object... arguments) {
      usedOtherwise();
      for (Object argument : arguments) {
        if (argument instanceof Handle reference) {
          visitMethodInsn(0, reference.getOwner(), reference.getName(), reference.getDesc(), false);
          usedOtherwise();
        }
      }
    }

    @Override
    public void visitInsn(int opcode) {
      usedOtherwise();
    }

    @Override
    public void visitTypeInsn(int opcode, String type) {
      usedOtherwise();
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String field, String descriptor) {
      usedOtherwise();
    }

    private void usedOtherwise() {
      mayCall |= onStack;
    }
  }
}
