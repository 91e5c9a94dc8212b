package dev.semel.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A job for a worker. Its version keeps "done" and "expired" from both coming true. */
@Entity
class Task {
  enum State {
    OPEN,
    DONE,
    EXPIRED
  }

  @jakarta.persistence.Id UUID id = UUID.randomUUID();
  String title = "";

  @Enumerated(EnumType.STRING)
  State state = State.OPEN;

  /** Null for an urgent follow-up, which never expires. */
  @Nullable Instant due;

  @Nullable UUID follows;
  @jakarta.persistence.Version long version;
}
