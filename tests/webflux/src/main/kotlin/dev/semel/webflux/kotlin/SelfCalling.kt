package dev.semel.webflux.kotlin

import dev.semel.spring.RunOnce
import java.util.function.Supplier
import org.springframework.beans.factory.BeanFactory

/** Beans that call their own operation, in each form that Kotlin's compiler has for it. */
class SelfCalling {
  open class Paying {
    @RunOnce(name = "pay", key = "#id") open fun pay(id: String, note: String = "") = note
  }

  open class FromLambda : Paying() {
    open fun later(id: String) = Supplier { pay(id, "later") }
  }

  open class FromSuspendFunction : Paying() {
    open suspend fun suspended(id: String) = pay(id, "suspended")
  }

  open class FromSuspendLambda : Paying() {
    open fun launched(id: String): suspend () -> String = { pay(id, "launched") }
  }

  open class WithDefaultArgument : Paying() {
    open fun plain(id: String) = pay(id)
  }

  /** This one is right: its lambda has the proxy. */
  open class ThroughProxy(private val beans: BeanFactory) : Paying() {
    open fun later(id: String): Supplier<String> {
      val proxy = beans.getBean(ThroughProxy::class.java)
      return Supplier { proxy.pay(id) }
    }
  }
}
