package dev.semel.webflux.kotlin

import dev.semel.Attempt
import dev.semel.spring.RunOnce
import dev.semel.spring.reactive.ReactiveSteps
import java.util.function.Function
import java.util.function.Supplier
import kotlinx.coroutines.reactor.awaitSingle
import kotlinx.coroutines.reactor.awaitSingleOrNull
import kotlinx.coroutines.reactor.mono
import kotlinx.coroutines.yield
import reactor.core.publisher.Mono

/** Operations that suspend. */
open class SuspendedBilling(private val runs: Supplier<String>, private val gates: Function<String, Mono<Void>>) {
  @RunOnce(name = "suspended-charge", key = "#id", payload = "#amount")
  open suspend fun charge(id: String, amount: Int, attempt: Attempt?): List<Long> {
    yield()
    runs.get()
    return listOf(amount.toLong(), attempt!!.key().length.toLong())
  }

  @RunOnce(name = "suspended-notify", key = "#id")
  open suspend fun notify(id: String) {
    yield()
    runs.get()
  }

  /** Its first try fails between the steps, and the second waits at the gate of its id. */
  @RunOnce(name = "suspended-transfer", key = "#id", unknownOutcome = "resume", resumePause = "10ms")
  open suspend fun transfer(id: String, attempt: Attempt?): String {
    val steps = ReactiveSteps.of(attempt!!)
    val charge = steps.idempotent("charge", String::class.java) { mono { runs.get() } }.awaitSingle()
    check(attempt.followsLostRun()) { "cut off" }
    gates.apply(id).awaitSingleOrNull()
    steps.atMostOnce("mail") { mono { runs.get() } }.awaitSingleOrNull()
    return charge
  }
}

/** Lets Java call them as Kotlin does. */
class SuspendedCalls(private val billing: SuspendedBilling) {
  fun charge(id: String, amount: Int): Mono<List<Long>> = mono { billing.charge(id, amount, null) }

  fun notify(id: String): Mono<String> = mono {
    billing.notify(id)
    "done"
  }

  fun transfer(id: String): Mono<String> = mono { billing.transfer(id, null) }
}
