package dev.semel.spring.it;

import dev.semel.Attempt;
import dev.semel.spring.Idempotent;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Method;
import java.net.URI;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.aopalliance.intercept.MethodInterceptor;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.reflect.MethodSignature;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.client.HttpClientErrorException;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Mono;

/** Controllers that charge and then end in many ways. They run on either {@link Stack}. */
@Import({
  Till.Plain.class,
  Till.Proxied.class,
  Till.Refreshed.class,
  Till.Aspects.class,
  Till.Reflected.class,
  Till.Reflector.class,
  Till.HelpedReflector.class,
  Till.Caster.class,
  Till.Limiter.class,
  Till.Errors.class
})
class Till {
  /** What the aspect does around the method. */
  enum Way {
    PASS,
    LIMIT,
    REFUSE,
    THREAD,
    LATE,
    SWALLOW,
    FALL_BACK,
    OVERRULE,
    RETRY
  }

  @Retention(RetentionPolicy.RUNTIME)
  @interface Wrapped {}

  /** Charges, and then ends as a word and a status say, such as {@code returns-429}. */
  static ResponseEntity<String> charge(App.Runs runs, String end) {
    String run = runs.next();
    HttpStatus status = HttpStatus.valueOf(Integer.parseInt(end.substring(end.indexOf('-') + 1)));
    return switch (end.substring(0, end.indexOf('-'))) {
      case "throws" -> throw new ResponseStatusException(status);
      case "provider" -> throw new HttpClientErrorException(status);
      case "denies" -> throw new AccessDeniedException(run);
      default -> ResponseEntity.status(status).header("Retry-After", "1").body(run);
    };
  }

  @RestController
  static class Plain {
    @Autowired App.Runs runs;

    @PostMapping({"/plain/{end}", "/signed/plain/{end}", "/orders/{end}/"})
    ResponseEntity<String> pay(@PathVariable String end) {
      return charge(runs, end);
    }

    @PostMapping("/orders/{end}")
    ResponseEntity<Void> moved(@PathVariable String end) {
      runs.next();
      return ResponseEntity.status(307).location(URI.create("/orders/" + end + "/")).build();
    }

    @PostMapping("/released/{end}")
    ResponseEntity<String> released(@PathVariable String end, Attempt attempt) {
      attempt.release();
      return charge(runs, end);
    }

    @Idempotent(retryableStatuses = {})
    @PostMapping("/never/{end}")
    ResponseEntity<String> never(@PathVariable String end) {
      return charge(runs, end);
    }

    @Idempotent(retryableStatuses = {"4xx", "503"})
    @PostMapping("/listing/{end}")
    ResponseEntity<String> listing(@PathVariable String end) {
      return charge(runs, end);
    }
  }

  @RestController
  static class Proxied {
    @Autowired App.Runs runs;

    @Wrapped
    @PostMapping({"/aspect/{way}/{end}", "/signed/aspect/{way}/{end}"})
    ResponseEntity<String> pay(@PathVariable Way way, @PathVariable String end) {
      return charge(runs, end);
    }

    @Wrapped
    @PostMapping("/future/{way}/{end}")
    CompletableFuture<ResponseEntity<String>> future(
        @PathVariable Way way, @PathVariable String end) {
      return CompletableFuture.supplyAsync(() -> charge(runs, end));
    }

    @Wrapped
    @PostMapping("/mono/{way}/{end}")
    Mono<ResponseEntity<String>> mono(@PathVariable Way way, @PathVariable String end) {
      return Mono.fromSupplier(() -> charge(runs, end));
    }

    @PreAuthorize("hasAuthority('SCOPE_pay')")
    @PostMapping("/signed/checked")
    Mono<String> checked() {
      return Mono.just(runs.next());
    }
  }

  @RestController
  @Scope(scopeName = "prototype", proxyMode = ScopedProxyMode.TARGET_CLASS)
  static class Refreshed {
    @Autowired App.Runs runs;

    @PostMapping("/refreshed/{end}")
    public ResponseEntity<String> pay(@PathVariable String end) {
      return charge(runs, end);
    }
  }

  /**
   * Does what Spring Cloud's refresh scope does: its proxy's first advice calls the target itself.
   */
  @Bean
  static BeanPostProcessor refreshScope() {
    return new BeanPostProcessor() {
      @Override
      public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof Refreshed
            && bean instanceof Advised proxy
            && proxy.getAdvisorCount() == 1) {
          proxy.addAdvice(
              0,
              (MethodInterceptor)
                  call ->
                      AopUtils.invokeJoinpointUsingReflection(
                          call.getThis(), call.getMethod(), call.getArguments()));
        }
        return bean;
      }
    };
  }

  @Aspect
  static class Aspects {
    private static final ResponseEntity<String> BUSY = ResponseEntity.status(429).body("busy");

    /** The call that {@link Way#LATE} has given up on. */
    volatile FutureTask<Object> queued;

    @Around("@annotation(dev.semel.spring.it.Till.Wrapped)")
    Object around(ProceedingJoinPoint call) throws Throwable {
      return switch ((Way) call.getArgs()[0]) {
        case PASS -> call.proceed();
        case LIMIT -> throw new ResponseStatusException(HttpStatus.TOO_MANY_REQUESTS);
        case REFUSE -> BUSY;
        case THREAD -> {
          FutureTask<Object> task = taskOf(call);
          new Thread(task).start();
          Object result = task.get();
          if (result instanceof Throwable failure) {
            throw failure;
          }
          yield result;
        }
        case LATE -> {
          queued = taskOf(call);
          yield BUSY;
        }
        case SWALLOW -> endOf(call) instanceof ResponseEntity<?> own ? own : BUSY;
        case FALL_BACK -> {
          Object later = call.proceed();
          yield later instanceof Mono<?> one
              ? one.cast(Object.class).onErrorReturn(BUSY)
              : ((CompletableFuture<?>) later)
                  .handle((value, failure) -> failure == null ? value : BUSY);
        }
        case OVERRULE -> {
          call.proceed();
          yield BUSY;
        }
        case RETRY ->
            endOf(call) instanceof ResponseEntity<?> own
                ? own
                : call.proceed(new Object[] {Way.PASS, "returns-200"});
      };
    }

    private static FutureTask<Object> taskOf(ProceedingJoinPoint call) {
      return new FutureTask<>(() -> endOf(call));
    }

    /** The result, or else the exception. */
    private static Object endOf(ProceedingJoinPoint call) {
      try {
        return call.proceed();
      } catch (Throwable e) {
        return e;
      }
    }
  }

  /** The aspects below stand around these methods. */
  @RestController
  static class Reflected {
    @Autowired App.Runs runs;

    @PostMapping("/reflected/{how}/{end}")
    public ResponseEntity<String> reflected(@PathVariable String how, @PathVariable String end) {
      return charge(runs, end);
    }

    @PostMapping("/helped/{how}/{end}")
    public ResponseEntity<String> helped(@PathVariable String how, @PathVariable String end) {
      return charge(runs, end);
    }

    @PostMapping("/cast/{how}/{end}")
    public ResponseEntity<String> cast(@PathVariable String how, @PathVariable String end) {
      return charge(runs, end);
    }
  }

  @Aspect
  @Order(1)
  static class Reflector {
    @Around("execution(* dev.semel.spring.it.Till.Reflected.reflected(..))")
    Object around(ProceedingJoinPoint call) throws Throwable {
      Method method = ((MethodSignature) call.getSignature()).getMethod();
      if (call.getArgs()[0].toString().startsWith("proceed")) {
        return call.proceed();
      }
      if (call.getArgs()[0].equals("refuse")) {
        return Aspects.BUSY;
      }
      try {
        return AopUtils.invokeJoinpointUsingReflection(call.getTarget(), method, call.getArgs());
      } catch (RuntimeException e) {
        if (call.getArgs()[0].equals("swallow")) {
          return Aspects.BUSY;
        }
        throw e;
      }
    }
  }

  @Aspect
  @Order(1)
  static class HelpedReflector {
    @Around("execution(* dev.semel.spring.it.Till.Reflected.helped(..))")
    Object around(ProceedingJoinPoint call) throws Throwable {
      return Helper.invoke(call);
    }
  }

  interface Helper {
    static Object invoke(ProceedingJoinPoint call) throws Throwable {
      return AopUtils.invokeJoinpointUsingReflection(
          call.getTarget(), ((MethodSignature) call.getSignature()).getMethod(), call.getArgs());
    }
  }

  @Aspect
  @Order(1)
  static class Caster {
    @Around("execution(* dev.semel.spring.it.Till.Reflected.cast(..)) && target(controller)")
    Object around(ProceedingJoinPoint call, Reflected controller) {
      return controller.cast("", (String) call.getArgs()[1]);
    }
  }

  /** Like many, it names its limit after the controller's class. */
  @Aspect
  @Order(2)
  static class Limiter {
    @Around("within(dev.semel.spring.it.Till.Reflected)")
    Object around(ProceedingJoinPoint call) throws Throwable {
      if (call.getArgs()[0].equals("proceed-to-limit")) {
        Object target = call.getTarget();
        throw new ResponseStatusException(
            HttpStatus.TOO_MANY_REQUESTS,
            target.getClass().getName() + AopUtils.getTargetClass(call.getTarget()));
      }
      return call.proceed();
    }
  }

  @RestControllerAdvice
  static class Errors {
    @ExceptionHandler
    ResponseEntity<String> passOn(HttpClientErrorException e) {
      return ResponseEntity.status(e.getStatusCode()).header("Retry-After", "1").body("provider");
    }
  }
}
