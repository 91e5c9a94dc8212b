package dev.semel.redis;

import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.CommandOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;

/**
 * A command that takes more members for as long as it waits for the connection's thread. It never
 * waits for them, so on an idle node it leaves at once with one.
 */
abstract class Gathering<M, R> extends Command<byte[], byte[], R> {
  final AsyncCommand<byte[], byte[], R> reply = new AsyncCommand<>(this);

  private final Object lock = new Object();
  private final List<M> members = new ArrayList<>();
  private final Connection connection;
  private final int mostMembers;
  private boolean sealed;

  Gathering(
      CommandType type,
      CommandOutput<byte[], byte[], R> output,
      Connection connection,
      int mostMembers,
      M first) {
    super(type, output, new CommandArgs<>(ByteArrayCodec.INSTANCE));
    this.connection = connection;
    this.mostMembers = mostMembers;
    members.add(first);
  }

  /** Adds the arguments that stand for the members. */
  abstract void write(List<M> all, CommandArgs<byte[], byte[]> arguments);

  /** The member's position, or -1 if it comes too late or is for another connection. */
  int join(Connection its, M member) {
    synchronized (lock) {
      if (sealed || !connection.equals(its) || reply.isDone() || members.size() == mostMembers) {
        return -1;
      }
      members.add(member);
      return members.size() - 1;
    }
  }

  @Override
  public void encode(ByteBuf buffer) {
    synchronized (lock) {
      if (!sealed) {
        sealed = true;
        write(members, getArgs());
      }
    }
    super.encode(buffer);
  }
}
