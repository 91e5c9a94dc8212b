package dev.semel.resttests;

import dev.semel.rig.Child;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.Wait;

/** Starts one runtime's test application. */
public interface Launcher {
  /** Each setting is {@code name=value}. The process is returned before it listens. */
  Child launch(int port, String store, String... settings);

  default Application start(String store, String... settings) {
    int port = Io.freePort();
    var application = new Application(launch(port, store, settings).awaitPort(port), port);
    Wait.until(() -> Http.get(port, "/controls/runs/none").send().status() == 200);
    return application;
  }
}
