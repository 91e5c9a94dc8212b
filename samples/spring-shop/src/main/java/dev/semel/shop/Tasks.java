package dev.semel.shop;

import dev.semel.spring.Idempotent;
import io.swagger.v3.oas.annotations.Operation;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.PositiveOrZero;
import jakarta.validation.constraints.Size;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.springframework.http.HttpStatus;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The two sides of the race: a worker's request, and the scheduled job. */
@RestController
class Tasks {
  record NewTask(
      @NotBlank @Size(max = 180) String title, @NotNull @PositiveOrZero Integer dueInSeconds) {}

  record View(UUID id, String title, Task.State state, boolean urgent) {
    static View of(Task task) {
      return new View(task.id, task.title, task.state, task.follows != null);
    }
  }

  private final TaskBoard board;

  Tasks(TaskBoard board) {
    this.board = board;
  }

  @Operation(summary = "List the tasks")
  @GetMapping("/tasks")
  List<View> all() {
    return board.all().stream().map(View::of).toList();
  }

  @Operation(summary = "Add a task that expires when it is due")
  @PostMapping("/tasks")
  @ResponseStatus(HttpStatus.CREATED)
  View add(@Valid @RequestBody NewTask task) {
    return View.of(board.add(task.title(), Instant.now().plusSeconds(task.dueInSeconds())));
  }

  /**
   * A retry needs a new transaction for each try, so this route does not share one with its record.
   */
  @Operation(summary = "Finish a task, unless it has expired")
  @Idempotent(transactional = false)
  @PostMapping("/tasks/{id}/done")
  View finish(@PathVariable UUID id) {
    Task task =
        board.finish(id).orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND));
    if (task.state == Task.State.EXPIRED) {
      throw new ResponseStatusException(
          HttpStatus.CONFLICT, "The task has expired, and has an urgent follow-up.");
    }
    return View.of(task);
  }

  @Scheduled(fixedDelay = 1000)
  void expireOverdue() {
    board.overdue().forEach(board::expire);
  }
}
