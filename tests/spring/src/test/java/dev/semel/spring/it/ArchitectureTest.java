package dev.semel.spring.it;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.semel.rig.Tier;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** It stands here because only this module has every library on its class path. */
@Tag(Tier.QUICK)
class ArchitectureTest {
  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(
              place -> !place.contains("/dev/semel/rig/") && !place.contains("/dev/semel/testkit/"))
          .importPackages("dev.semel");

  /** Imports point down this list. The public packages are the way in, and are left out. */
  private static final List<String> LAYERS =
      Stream.of(
              "spring.internal.gateway",
              "spring.internal.webflux",
              "spring.internal.webmvc",
              "spring.internal.jdbc",
              "spring.internal.web",
              "spring.internal.checks",
              "spring.internal.operators",
              "spring.internal.methods",
              "spring.internal.core",
              "spring.internal.store",
              "spring.internal.reactive",
              "spring.internal.settings",
              "spring.internal",
              "rest.internal.quarkus",
              "rest.internal.jersey",
              "rest.internal",
              "concurrency.internal",
              "servlet.internal",
              "servlet.internal.async",
              "servlet.internal.response",
              "servlet.internal.request",
              "servlet.internal.container",
              "internal.oncall",
              "internal.micrometer",
              "internal.http.body",
              "internal.http",
              "internal.operations",
              "internal.engine",
              "internal.recovery",
              "internal.steps",
              "internal.run",
              "internal.json",
              "internal.delivery",
              "internal.record",
              "postgres.internal",
              "mysql.internal",
              "sql.internal",
              "redis.internal",
              "memory.internal",
              "internal.transaction",
              "internal.content",
              "internal.settings",
              "internal",
              "store")
          .map(name -> "dev.semel." + name)
          .toList();

  @Test
  void importsPointDown() {
    assertThat(
            MAIN.stream().map(JavaClass::getPackageName).filter(name -> name.contains(".internal")))
        .isSubsetOf(LAYERS);
    for (int i = 1; i < LAYERS.size(); i++) {
      forbid(List.of(LAYERS.get(i)), LAYERS.subList(0, i).toArray(String[]::new));
    }
  }

  @Test
  void coreAndStoresKnowNoFrontEnd() {
    forbid(
        List.of(
            "dev.semel",
            "dev.semel.internal..",
            "dev.semel.store",
            "..semel.memory..",
            "..semel.redis..",
            "..semel.sql..",
            "..semel.postgres..",
            "..semel.mysql.."),
        "jakarta.servlet..",
        "dev.semel.servlet..",
        "org.springframework..");
  }

  @Test
  void theJakartaRestFrontEndKnowsNoServletAndEachRuntimeOnlyItsOwn() {
    forbid(List.of("dev.semel.rest.."), "jakarta.servlet..", "org.springframework..");
    forbid(
        List.of("dev.semel.rest", "dev.semel.rest.internal", "..rest.internal.jersey"),
        "io.quarkus..",
        "org.jboss..");
    forbid(
        List.of("dev.semel.rest", "dev.semel.rest.internal", "..rest.internal.quarkus"),
        "org.glassfish..");
  }

  @Test
  void storesKnowNothingOfTheEngine() {
    forbid(
        List.of("..semel.memory..", "..semel.redis.."),
        LAYERS.subList(0, LAYERS.indexOf("dev.semel.postgres.internal")).toArray(String[]::new));
    forbid(List.of("dev.semel.store"), "dev.semel", "dev.semel.internal..");
  }

  @Test
  void onlyTheMvcModuleOfSpringKnowsOfServlets() {
    noClasses()
        .that()
        .resideInAPackage("dev.semel.spring..")
        .and()
        .resideOutsideOfPackage("..webmvc")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("jakarta.servlet..", "org.springframework.web.servlet..")
        .check(MAIN);
  }

  @Test
  void inTheCoreOnlyTheScopeOfRunIsTiedToThread() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.semel.internal..", "dev.semel.servlet..")
        .and()
        .doNotHaveSimpleName("RunScope")
        .and()
        // A JDBC transaction and a lock both belong to a thread, on any stack.
        .doNotHaveSimpleName("TakenLocks")
        .should()
        .dependOnClassesThat()
        .areAssignableTo(ThreadLocal.class)
        .check(MAIN);
  }

  private static void forbid(List<String> packages, String... targets) {
    noClasses()
        .that()
        .resideInAnyPackage(packages.toArray(String[]::new))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(targets)
        .check(MAIN);
  }
}
