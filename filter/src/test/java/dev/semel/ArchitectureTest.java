package dev.semel;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.semel");

  @Test
  void onlyTheServletPackageKnowsOfServlets() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.semel.servlet..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("jakarta.servlet..", "dev.semel.servlet..")
        .check(MAIN);
  }

  @Test
  void storeInterfaceKnowsNothingAboveIt() {
    noClasses()
        .that()
        .resideInAPackage("dev.semel.store")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("dev.semel", "dev.semel.internal..")
        .check(MAIN);
  }

  /**
   * The public packages are left out: they are the way in, and also hold types that all layers use.
   */
  @Test
  void importsPointDown() {
    List<String> layers =
        Stream.of(
                "servlet.internal",
                "servlet.internal.async",
                "servlet.internal.response",
                "servlet.internal.request",
                "servlet.internal.container",
                "internal.http.body",
                "internal.http",
                "internal.operations",
                "internal.engine",
                "internal.delivery",
                "internal.record",
                "internal.recovery",
                "internal.transaction",
                "internal.content",
                "internal.settings",
                "internal",
                "store")
            .map(name -> "dev.semel." + name)
            .toList();

    assertThat(
            MAIN.stream().map(JavaClass::getPackageName).filter(name -> name.contains(".internal")))
        .isSubsetOf(layers);
    for (int i = 1; i < layers.size(); i++) {
      noClasses()
          .that()
          .resideInAPackage(layers.get(i))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(layers.subList(0, i).toArray(String[]::new))
          .check(MAIN);
    }
  }

  @Test
  void internalPackagesHaveNoCycle() {
    slices()
        .matching("dev.semel.(**)")
        .should()
        .beFreeOfCycles()
        .check(MAIN.that(JavaClass.Predicates.resideInAPackage("..internal..")));
  }

  @Test
  void onlyTheScopeOfRunIsTiedToThread() {
    noClasses()
        .that()
        .doNotHaveSimpleName("RunScope")
        .should()
        .dependOnClassesThat()
        .areAssignableTo(ThreadLocal.class)
        .check(MAIN);
  }
}
