package dev.semel.internal.operations;

import dev.semel.OperationRecords;
import dev.semel.RecordStatus;
import dev.semel.internal.json.ResultCodec;
import dev.semel.internal.recovery.Operator;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The operator's calls for one operation. A record that names no route may be its own, and counts.
 */
final class RecordsOfOperation<T> extends OperatorCalls implements OperationRecords<T> {
  private final OperationResults<T> results;
  private final UnaryOperator<String> references;

  RecordsOfOperation(
      Operator operator, OperationResults<T> results, UnaryOperator<String> references) {
    super(operator);
    this.results = results;
    this.references = references;
  }

  @Override
  public String reference(String key) {
    return references.apply(key);
  }

  @Override
  public boolean resolve(String reference, @Nullable T result) {
    return mayChange(reference) && operator.resolve(reference, results.ofOperator(result));
  }

  @Override
  public OperationRecords<T> by(String who) {
    return new RecordsOfOperation<>(operator.by(who), results, references);
  }

  @Override
  public OperationRecords<T> asSeen(String version) {
    return new RecordsOfOperation<>(operator.asSeen(version), results, references);
  }

  @Override
  public OperationRecords<T> onRefusal(Consumer<String> reason) {
    return new RecordsOfOperation<>(operator.onRefusal(reason), results, references);
  }

  @Override
  public Optional<String> resolution(String reference) {
    return find(reference).flatMap(own -> operator.resolution(reference)).map(ResultCodec::jsonIn);
  }

  @Override
  protected boolean isOwn(RecordStatus record) {
    return record
        .route()
        .map(route -> record.isOperation() && route.equals(results.name()))
        .orElse(true);
  }

  @Override
  protected byte[] erased() {
    return new byte[0];
  }

  @Override
  protected boolean mayChange(String reference) {
    return find(reference).isPresent() || operator.refuse("This operation has no such record.");
  }
}
