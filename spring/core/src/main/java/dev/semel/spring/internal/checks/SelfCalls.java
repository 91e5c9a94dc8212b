package dev.semel.spring.internal.checks;

import dev.semel.spring.internal.ClassFiles;
import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.Label;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.util.ReflectionUtils;

/** Finds a bean's calls to its own annotated method, which go round the proxy. */
final class SelfCalls extends ClassVisitor {
  private final Set<String> callers = new TreeSet<>();
  private final Queue<String> unread = new ArrayDeque<>();
  private final Set<String> nested = new HashSet<>();
  private final String target;

  /** The method's descriptor, and those of its bridges, which a generic superclass calls. */
  private final Set<String> shapes;

  /** The bean's class and its superclasses, as a class file names them. */
  private final List<String> ownTypes;

  private SelfCalls(Method method, Class<?> type, List<String> ownTypes) {
    super(SpringAsmInfo.ASM_VERSION);
    target = method.getName();
    shapes =
        Stream.of(ReflectionUtils.getAllDeclaredMethods(type))
            .filter(each -> BridgeMethodResolver.findBridgedMethod(each).equals(method))
            .map(Type::getMethodDescriptor)
            .collect(Collectors.toSet());
    this.ownTypes = ownTypes;
  }

  /**
   * The names of the methods, in the bean or a class within it, that call this one on {@code this}.
   */
  static Set<String> callersOf(Method method, Class<?> type) {
    List<String> ownTypes =
        Stream.<Class<?>>iterate(
                type, each -> each != null && each != Object.class, Class::getSuperclass)
            .map(Type::getInternalName)
            .toList();
    var calls = new SelfCalls(method, type, ownTypes);
    calls.unread.addAll(ownTypes);
    for (String name; (name = calls.unread.poll()) != null; ) {
      ClassFiles.visit(name, type.getClassLoader(), calls);
    }
    return calls.callers;
  }

  @Override
  public void visitInnerClass(
      String name, @Nullable String outer, @Nullable String simpleName, int access) {
    if (ownTypes.stream().anyMatch(type -> name.startsWith(type + "$"))
        && !ownTypes.contains(name)
        && nested.add(name)) {
      unread.add(name);
    }
  }

  @Override
  public @Nullable MethodVisitor visitMethod(
      int access,
      String caller,
      String descriptor,
      @Nullable String signature,
      String @Nullable [] thrown) {
    if ((access & Opcodes.ACC_BRIDGE) != 0) {
      return null;
    }
    boolean isStatic = (access & Opcodes.ACC_STATIC) != 0;
    return new Caller(
        caller,
        !isStatic,
        Stream.of(Type.getArgumentTypes(descriptor))
                .skip(isStatic ? 1 : 0)
                .anyMatch(type -> namesOwnType(type.getDescriptor()))
            || namesOwnType(Type.getReturnType(descriptor).getDescriptor()));
  }

  private boolean namesOwnType(String descriptor) {
    return ownTypes.stream().anyMatch(type -> descriptor.contains("L" + type + ";"));
  }

  /**
   * One method. If it gets hold of another object of the bean's type, that is taken for the proxy.
   */
  private final class Caller extends MethodVisitor {
    private final String name;
    private boolean hasBean;
    private boolean hasProxy;
    private boolean calls;

    /** Whether the last value that was loaded is the bean. Kotlin casts that to its superclass. */
    private boolean loadedBean;

    Caller(String name, boolean hasBean, boolean hasProxy) {
      super(SelfCalls.this.api);
      this.name = name;
      this.hasBean = hasBean;
      this.hasProxy = hasProxy;
    }

    /** Kotlin makes static methods of lambdas and suspend functions, and passes the bean first. */
    @Override
    public void visitLocalVariable(
        String variable,
        String descriptor,
        @Nullable String signature,
        Label start,
        Label end,
        int index) {
      hasBean |= index == 0 && (variable.equals("this$0") || variable.equals("$this"));
    }

    @Override
    public void visitEnd() {
      if (hasBean && calls) {
        callers.add(name);
      }
    }

    @Override
    public void visitVarInsn(int opcode, int index) {
      loadedBean = index == 0;
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String field, String descriptor) {
      // In an inner class, that field is the bean itself.
      loadedBean = field.startsWith("this$");
      hasProxy |= namesOwnType(descriptor) && !loadedBean;
    }

    @Override
    public void visitTypeInsn(int opcode, String type) {
      hasProxy |= opcode == Opcodes.CHECKCAST && ownTypes.contains(type) && !loadedBean;
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String method, String shape, boolean onInterface) {
      loadedBean = false;
      boolean ofOverride = opcode == Opcodes.INVOKESPECIAL && method.equals(name);
      // Kotlin fills in default arguments in a method of its own.
      boolean ofTarget =
          method.equals(target) ? shapes.contains(shape) : method.equals(target + "$default");
      calls |= !hasProxy && !ofOverride && ownTypes.contains(owner) && ofTarget;
      hasProxy |= namesOwnType(Type.getReturnType(shape).getDescriptor());
    }

    @Override
    public void visitInvokeDynamicInsn(
        String method, String shape, Handle bootstrap, Object... arguments) {
      for (Object argument : arguments) {
        // A record's own methods are given handles of its fields.
        if (argument instanceof Handle reference && reference.getTag() >= Opcodes.H_INVOKEVIRTUAL) {
          visitMethodInsn(
              Opcodes.INVOKEVIRTUAL,
              reference.getOwner(),
              reference.getName(),
              reference.getDesc(),
              false);
        }
      }
    }
  }
}
