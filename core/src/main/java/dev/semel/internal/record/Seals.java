package dev.semel.internal.record;

import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import dev.semel.store.RecordId;

/**
 * Encrypts a run's arguments and its steps' results, if keys are set. The first byte says whether
 * they were. A ciphertext opens only for the record and the step that it was made for.
 */
public final class Seals {
  private static final int PLAIN = 0;
  private static final int ENCRYPTED = 1;

  private final Encryption encryption;

  Seals(Encryption encryption) {
    this.encryption = encryption;
  }

  public byte[] seal(RecordId id, RunInput input) {
    return seal(input.encode(), binding(id, "input", ""));
  }

  public RunInput inputOf(RecordId id, Resumption resumption) {
    return RunInput.decode(open(resumption.input(), binding(id, "input", "")));
  }

  public StepEntry done(RecordId id, String step, byte[] result) {
    return new StepEntry(step, StepEntry.State.DONE, seal(result, binding(id, "step", step)));
  }

  public byte[] resultOf(RecordId id, StepEntry done) {
    return open(done.result(), binding(id, "step", done.name()));
  }

  private byte[] seal(byte[] plain, byte[] binding) {
    byte[] content = encryption.isOn() ? encryption.seal(plain, binding) : plain;
    return new ByteWriter(content.length + 1)
        .put(encryption.isOn() ? ENCRYPTED : PLAIN)
        .put(content)
        .array();
  }

  private byte[] open(byte[] sealed, byte[] binding) {
    var in = new ByteReader(sealed);
    return in.get() == PLAIN ? in.rest() : encryption.open(in.rest(), binding);
  }

  private static byte[] binding(RecordId id, String kind, String name) {
    return new ByteWriter(96).text(kind).text(id.reference()).text(name).toByteArray();
  }
}
