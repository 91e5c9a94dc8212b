package dev.semel.spring.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Attempt;
import dev.semel.rig.Tier;
import dev.semel.spring.Idempotent;
import dev.semel.spring.RetryOnConflict;
import dev.semel.spring.RunOnce;
import dev.semel.spring.ledger.Ledger;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.aop.Advisor;
import org.springframework.aop.support.NameMatchMethodPointcutAdvisor;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Role;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/**
 * What stops the start of an application with resumable methods, and how they meet other advice.
 */
@Tag(Tier.QUICK)
class ResumeStartUpTest {
  static class Fine {
    @RunOnce(name = "pay", key = "#id", scope = "global", unknownOutcome = "resume")
    public void pay(String id, Attempt attempt) {}
  }

  static class SameName extends Fine {}

  static class NoAttempt {
    @RunOnce(name = "pay", key = "#id", unknownOutcome = "resume")
    public void pay(String id) {}
  }

  static class Streaming {
    @RunOnce(name = "pay", key = "#id", unknownOutcome = "resume")
    public void pay(String id, InputStream file, Attempt attempt) {}
  }

  static class Retrying {
    @RetryOnConflict
    @RunOnce(name = "pay", key = "#id", unknownOutcome = "resume")
    public void pay(String id, Attempt attempt) {}
  }

  static class InTransaction {
    @Transactional
    @RunOnce(name = "pay", key = "#id", unknownOutcome = "resume")
    public void pay(String id, Attempt attempt) {}
  }

  @Transactional
  static class ClassInTransaction {
    @RunOnce(name = "pay", key = "#id", unknownOutcome = "resume")
    public void pay(String id, Attempt attempt) {}
  }

  @Transactional
  static class OutOfTransaction {
    @Transactional(propagation = Propagation.NOT_SUPPORTED)
    @RunOnce(name = "pay", key = "#id", unknownOutcome = "resume")
    public void pay(String id, Attempt attempt) {}
  }

  static class NotResumed {
    @RunOnce(name = "pay", key = "#id", failOn = IOException.class)
    public void pay(String id, Attempt attempt) {}
  }

  @RestController
  @Idempotent(unknownOutcome = "resume")
  static class WholeClass {
    @PostMapping("/a")
    void a() {}
  }

  static class Routing {
    @Bean
    DataSource source() {
      var routing =
          new AbstractRoutingDataSource() {
            @Override
            protected Object determineCurrentLookupKey() {
              return "main";
            }
          };
      routing.setTargetDataSources(Map.of());
      routing.afterPropertiesSet();
      return new DelegatingDataSource(routing);
    }
  }

  public interface Mail {
    String send(String id, Attempt attempt);
  }

  static class Mailer implements Mail {
    @Autowired App.Runs runs;

    @Override
    @RunOnce(name = "mail", key = "#id", unknownOutcome = "resume", resumePause = "10ms")
    public String send(String id, Attempt attempt) {
      if (!runs.next().equals("run 3")) {
        throw new IllegalStateException();
      }
      return "sent " + id;
    }
  }

  static class Swallowing {
    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static Advisor swallower() {
      var advisor =
          new NameMatchMethodPointcutAdvisor(
              (MethodInterceptor)
                  call -> {
                    try {
                      return call.proceed();
                    } catch (RuntimeException swallowed) {
                      return "swallowed";
                    }
                  });
      advisor.setMappedName("send");
      advisor.setClassFilter(Mail.class::isAssignableFrom);
      advisor.setOrder(0);
      return advisor;
    }
  }

  private static void expectRefusal(String words, Class<?>... beans) {
    assertThatThrownBy(() -> App.plain(List.of(beans)).close()).hasStackTraceContaining(words);
  }

  @Test
  void mistakesAreNamed() {
    expectRefusal("@RetryOnConflict would disturb", Retrying.class);
    expectRefusal("needs a parameter of type Attempt", NoAttempt.class);
    expectRefusal("java.io.InputStream cannot be read back", Streaming.class);
    expectRefusal("'fail-on' on 'pay' has no effect", NotResumed.class);
    expectRefusal("Two resumable operations are called 'pay'", Fine.class, SameName.class);
    assertThatThrownBy(() -> new App(WholeClass.class).close())
        .hasStackTraceContaining("cannot be set on a class");
  }

  @Test
  void transactionAroundTheStepsIsRefused() {
    expectRefusal("each step commits by itself", InTransaction.class);
    expectRefusal("each step commits by itself", ClassInTransaction.class);
    App.plain(List.of(OutOfTransaction.class)).close();
  }

  @Test
  void tenantsNeedScope() {
    expectRefusal("two tenants with the same key", Mailer.class, Routing.class);
    expectRefusal("scope = \"global\"", Mailer.class, Ledger.Tenants.class);
  }

  @Test
  void tenantsNeedContext() {
    expectRefusal(
        "a routing data source, and a resumed run of 'pay' would write to the default tenant",
        Fine.class,
        Routing.class);
    expectRefusal("CurrentTenantIdentifierResolver", Fine.class, Ledger.Tenants.class);
    App.plain(List.of(Fine.class, Routing.class, Ledger.Carried.class)).close();
  }

  @Test
  void resumedRunGoesThroughInterfaceProxyAndIsNotFooledByOuterAdvice() {
    try (App app =
        App.plain(
            List.of(Mailer.class, Swallowing.class),
            "spring.aop.proxy-target-class=false",
            "semel.sweep-interval=20ms")) {
      assertThat(app.bean(Mail.class).send("1", null)).isEqualTo("swallowed");

      until(() -> app.runs() == 3);
      until(() -> app.bean(Mail.class).send("1", null).equals("sent 1"));
      assertThat(app.runs()).isEqualTo(3);
    }
  }
}
