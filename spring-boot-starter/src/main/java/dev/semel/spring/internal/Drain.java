package dev.semel.spring.internal;

import dev.semel.internal.engine.Engine;
import org.springframework.context.SmartLifecycle;

/**
 * Lets runs be recorded at shutdown. Its phase lies after the web server, listeners and executors
 * have stopped, and before the application's Redis client does.
 */
final class Drain implements SmartLifecycle {
  private final Engine engine;
  private volatile boolean running;

  Drain(Engine engine) {
    this.engine = engine;
  }

  @Override
  public void start() {
    running = true;
  }

  @Override
  public void stop() {
    engine.drain();
    running = false;
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  @Override
  public int getPhase() {
    return 1000;
  }
}
