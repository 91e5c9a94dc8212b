package dev.semel;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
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

  @Test
  void nothingIsTiedToThread() {
    noClasses().should().dependOnClassesThat().areAssignableTo(ThreadLocal.class).check(MAIN);
  }
}
