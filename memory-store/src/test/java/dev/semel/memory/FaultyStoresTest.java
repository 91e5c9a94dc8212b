package dev.semel.memory;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.testkit.StoreContract;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.Arrays;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.commons.support.ReflectionSupport;

/** The store contract fails stores that break one promise each. */
class FaultyStoresTest {
  private interface Fault {
    Object instead(Object[] arguments, Callable<Object> real) throws Exception;
  }

  private static void expectCaught(String test, String method, Fault fault) {
    Store real = MemoryStore.withBudget(64 << 20);
    var faulty =
        (Store)
            Proxy.newProxyInstance(
                Store.class.getClassLoader(),
                new Class<?>[] {Store.class},
                (proxy, called, arguments) ->
                    called.isDefault()
                        ? InvocationHandler.invokeDefault(proxy, called, arguments)
                        : called.getName().equals(method)
                            ? fault.instead(arguments, () -> called.invoke(real, arguments))
                            : called.invoke(real, arguments));
    var contract =
        new StoreContract() {
          @Override
          protected Store store() {
            return faulty;
          }
        };
    var check = ReflectionSupport.findMethod(StoreContract.class, test).orElseThrow();

    assertThatThrownBy(() -> ReflectionSupport.invokeMethod(check, contract))
        .isInstanceOf(AssertionError.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "claim",
        "renew",
        "complete",
        "release",
        "abandon",
        "takeOver",
        "find",
        "forget",
        "check",
        "lost",
        "page",
        "appendStep"
      })
  void sleeps(String method) {
    expectCaught(
        "noCallBlocks",
        method,
        (arguments, real) -> {
          Thread.sleep(1);
          return real.call();
        });
  }

  @Test
  void readsSocket() throws Exception {
    try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        var socket = new Socket(server.getInetAddress(), server.getLocalPort())) {
      socket.setSoTimeout(200);
      expectCaught(
          "noCallBlocks",
          "renew",
          (arguments, real) -> {
            try {
              return socket.getInputStream().read();
            } catch (SocketTimeoutException e) {
              return real.call();
            }
          });
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"cuts", "false", "other kind", "driver's exception"})
  void hasNoRoomAndDoesNotSayFull(String how) {
    expectCaught(
        "hugeResultIsKeptWholeOrRefusedAsFull",
        "complete",
        (arguments, real) ->
            switch (how) {
              case "cuts" -> {
                arguments[1] = Arrays.copyOf((byte[]) arguments[1], 16 << 20);
                yield real.call();
              }
              case "false" -> completedFuture(false);
              case "other kind" -> failedFuture(new StoreException(StoreException.Kind.UNSURE, ""));
              default -> failedFuture(new IllegalStateException());
            });
  }

  @Test
  void overwritesWhatItWasPassed() {
    expectCaught(
        "arraysStayAsTheyWerePassedOrReturned",
        "claim",
        (arguments, real) -> {
          var passed = (byte[]) arguments[3];
          arguments[3] = passed.clone();
          Arrays.fill(passed, (byte) 0);
          return real.call();
        });
  }
}
