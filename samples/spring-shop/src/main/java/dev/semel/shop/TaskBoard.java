package dev.semel.shop;

import dev.semel.spring.RetryOnConflict;
import jakarta.persistence.EntityManager;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Whoever loses the race for a task tries again, and then sees what the winner did. */
@Service
@Transactional
class TaskBoard {
  private final EntityManager entities;

  TaskBoard(EntityManager entities) {
    this.entities = entities;
  }

  Task add(String title, Instant due) {
    var task = new Task();
    task.title = title;
    task.due = due;
    entities.persist(task);
    return task;
  }

  List<Task> all() {
    return entities.createQuery("select t from Task t order by t.due", Task.class).getResultList();
  }

  List<UUID> overdue() {
    return entities
        .createQuery("select t.id from Task t where t.state = :open and t.due < :now", UUID.class)
        .setParameter("open", Task.State.OPEN)
        .setParameter("now", Instant.now())
        .getResultList();
  }

  /** The task as it ends up, which is expired if the scheduled job came first. */
  @RetryOnConflict
  Optional<Task> finish(UUID id) {
    Task task = entities.find(Task.class, id);
    if (task != null && task.state == Task.State.OPEN) {
      task.state = Task.State.DONE;
    }
    return Optional.ofNullable(task);
  }

  @RetryOnConflict
  void expire(UUID id) {
    Task task = entities.find(Task.class, id);
    if (task.state == Task.State.OPEN) {
      task.state = Task.State.EXPIRED;
      var followUp = new Task();
      followUp.title = task.title;
      followUp.follows = id;
      entities.persist(followUp);
    }
  }
}
