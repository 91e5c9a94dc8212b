package dev.semel.spring.internal.jdbc;

import dev.semel.spring.internal.ClassFiles;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.Label;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;

/**
 * Finds the lines of a class that make a call under a lock: those that are {@code synchronized},
 * and those of a {@code try} whose {@code finally} calls {@code unlock}.
 */
final class LockedLines extends ClassVisitor {
  private final BitSet locked = new BitSet();

  private LockedLines() {
    super(SpringAsmInfo.ASM_VERSION);
  }

  static BitSet of(Class<?> type) {
    var lines = new LockedLines();
    ClassFiles.visit(Type.getInternalName(type), type.getClassLoader(), lines);
    return lines.locked;
  }

  @Override
  public MethodVisitor visitMethod(
      int access,
      String name,
      String descriptor,
      @Nullable String signature,
      String @Nullable [] thrown) {
    return new Code((access & Opcodes.ACC_SYNCHRONIZED) != 0);
  }

  /** A stretch of code with a {@code finally}. A {@code synchronized} block is compiled to one. */
  private static final class Block {
    final BitSet lines = new BitSet();
    final Label start;
    final Label end;
    final Label onException;
    boolean inBody;
    boolean inFinally;

    Block(Label start, Label end, Label onException) {
      this.start = start;
      this.end = end;
      this.onException = onException;
    }
  }

  private final class Code extends MethodVisitor {
    private final List<Block> blocks = new ArrayList<>();
    private final boolean isSynchronized;
    private int line;

    Code(boolean isSynchronized) {
      super(LockedLines.this.api);
      this.isSynchronized = isSynchronized;
    }

    @Override
    public void visitTryCatchBlock(Label start, Label end, Label handler, @Nullable String caught) {
      if (caught == null) {
        blocks.add(new Block(start, end, handler));
      }
    }

    @Override
    public void visitLabel(Label label) {
      for (Block block : blocks) {
        block.inBody = label.equals(block.start) || (block.inBody && !label.equals(block.end));
        block.inFinally |= label.equals(block.onException);
      }
    }

    @Override
    public void visitLineNumber(int number, Label start) {
      line = number;
    }

    @Override
    public void visitInsn(int opcode) {
      if (opcode == Opcodes.MONITOREXIT) {
        unlocks();
      } else if (opcode == Opcodes.ATHROW) {
        blocks.removeIf(block -> block.inFinally);
      }
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String method, String shape, boolean onInterface) {
      if (isSynchronized) {
        locked.set(line);
      }
      blocks.stream().filter(block -> block.inBody).forEach(block -> block.lines.set(line));
      if (method.startsWith("unlock")) {
        unlocks();
      }
    }

    private void unlocks() {
      blocks.stream().filter(block -> block.inFinally).forEach(block -> locked.or(block.lines));
    }
  }
}
