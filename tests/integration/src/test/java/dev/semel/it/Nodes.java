package dev.semel.it;

import static dev.semel.rig.Wait.until;

import dev.semel.OperationRecords;
import dev.semel.RecordStatus;
import dev.semel.ResumableOperation;
import dev.semel.Semel;
import dev.semel.SemelBuilder;
import dev.semel.store.Store;
import dev.semel.store.StoredRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;

/** Nodes that share one store and namespace, and sweep often. */
final class Nodes implements AutoCloseable {
  final Store store;
  final String namespace = UUID.randomUUID().toString();

  private final List<Semel> open = new ArrayList<>();

  Nodes(Store store) {
    this.store = store;
  }

  SemelBuilder builder() {
    return Semel.builder()
        .store(store)
        .set("namespace", namespace)
        .set("sweep-interval", "20ms")
        .set("resume-pause", "10ms")
        .set("shutdown-wait", "0s");
  }

  Semel start() {
    return start(builder());
  }

  Semel start(SemelBuilder builder) {
    Semel node = builder.build();
    open.add(node);
    return node;
  }

  /** One that others take for dead soon after its link is cut. */
  Semel start(Link link) {
    return start(builder().store(link.store).set("lease", "600ms").set("store-timeout", "1s"));
  }

  /** An operation that only its calls resume. */
  ResumableOperation<String, String> byCalls(ResumableOperation.Work<String, String> work) {
    return start(builder().set("max-resumes", "0"))
        .resumable("pay", String.class, String.class, work);
  }

  static RecordStatus awaitFinished(ResumableOperation<?, ?> operation, String key) {
    return awaitStatus(operation, key, status -> status.state() == StoredRecord.State.COMPLETED);
  }

  /** Waits until no node will go on with the run. */
  static RecordStatus awaitOperator(ResumableOperation<?, ?> operation, String key) {
    return awaitStatus(
        operation,
        key,
        status -> status.state() == StoredRecord.State.LAPSED && !status.resumesByItself());
  }

  static RecordStatus awaitStatus(
      ResumableOperation<?, ?> operation, String key, Predicate<RecordStatus> wanted) {
    OperationRecords<?> records = operation.records();
    return until(
            () -> records.find(records.reference(key)), found -> found.filter(wanted).isPresent())
        .orElseThrow();
  }

  @Override
  public void close() {
    open.forEach(Semel::close);
  }
}
