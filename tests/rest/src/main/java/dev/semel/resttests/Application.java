package dev.semel.resttests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Child;
import dev.semel.rig.Http;
import java.util.UUID;

/** A test application in a process of its own. */
public record Application(Child process, int port) implements AutoCloseable {
  /** A keyed POST by a payer. Its runs are counted under this id, which is also its key. */
  public Http post(String path, String id) {
    return Http.post(port, path)
        .key(id)
        .header(Shop.ID, id)
        .header("Authorization", "Bearer alice.payer.1");
  }

  public int runs(String id) {
    return Integer.parseInt(Http.get(port, "/controls/runs/" + id).send().text());
  }

  public void open(String id) {
    assertThat(Http.get(port, "/controls/open/" + id).send().status()).isEqualTo(200);
  }

  public Http asOperator(String path) {
    return Http.get(port, path).header("Authorization", "Bearer olga.operator.1");
  }

  public int inDoubt() {
    return asOperator("/semel").send().json().findValues("reference").size();
  }

  public static String id() {
    return UUID.randomUUID().toString();
  }

  /** An id whose run waits until its gate is opened. */
  public static String heldId() {
    return "held-" + id();
  }

  @Override
  public void close() {
    process.close();
  }
}
