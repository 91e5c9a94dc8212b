package dev.semel.webflux.kotlin

import dev.semel.Attempt
import dev.semel.spring.Idempotent
import java.util.function.Function
import java.util.function.Supplier
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.reactor.awaitSingleOrNull
import kotlinx.coroutines.yield
import org.springframework.http.HttpStatus
import org.springframework.http.ResponseEntity
import org.springframework.security.access.prepost.PreAuthorize
import org.springframework.web.bind.annotation.PathVariable
import org.springframework.web.bind.annotation.PostMapping
import org.springframework.web.bind.annotation.RequestBody
import org.springframework.web.bind.annotation.RequestMapping
import org.springframework.web.bind.annotation.RestController
import org.springframework.web.server.ResponseStatusException
import reactor.core.publisher.Mono

/** Handlers that suspend. The test counts their runs, and opens the gates at which they wait. */
@RestController
@Idempotent
@RequestMapping("/kotlin")
open class Coroutines(private val runs: Supplier<String>, private val gates: Function<String, Mono<Void>>) {
  @PostMapping("/pay/{gate}")
  open suspend fun pay(@PathVariable gate: String, @RequestBody order: Map<String, Any>, attempt: Attempt): Map<String, Any> {
    val run = runs.get()
    gates.apply(gate).awaitSingleOrNull()
    return mapOf("run" to run, "order" to order, "key" to attempt.key())
  }

  @PostMapping("/nothing")
  open suspend fun nothing() {
    yield()
    runs.get()
  }

  @PostMapping("/busy/{how}")
  open suspend fun busy(@PathVariable how: String): ResponseEntity<String> {
    val run = runs.get()
    yield()
    if (how == "throws") throw ResponseStatusException(HttpStatus.TOO_MANY_REQUESTS)
    return ResponseEntity.status(HttpStatus.TOO_MANY_REQUESTS).body(run)
  }

  @PostMapping("/checked/{account}")
  @PreAuthorize("@rights.has(authentication.name, #account)")
  open suspend fun checked(@PathVariable account: String): String {
    yield()
    return runs.get()
  }

  @PostMapping("/flow/{account}")
  @PreAuthorize("@rights.has(authentication.name, #account)")
  open fun pieces(@PathVariable account: String): Flow<String> = flow {
    emit(runs.get())
    emit(" and more")
  }
}
