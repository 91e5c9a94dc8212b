package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Names the internal types of {@code semel-filter} that each other module may use. It stands here
 * because only the starter has every module on its class path.
 */
class ModuleBoundaryTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "memory|ArtifactVersions InHeap Values RunIndex StepLog",
        "redis|ArtifactVersions Threads RunIndex StepLog",
        "sql|Threads Values NetworkTimeout SqlStates TransactionalStore OpenTransaction"
            + " DatabaseFamily RunIndex StepLog",
        "postgres|ArtifactVersions NetworkTimeout SqlStates TransactionalStore OpenTransaction"
            + " DatabaseFamily RunIndex StepLog Threads",
        "mysql|ArtifactVersions RunIndex StepLog SqlStates TransactionalStore OpenTransaction"
            + " DatabaseFamily Isolation",
        "concurrency|DatabaseFamily ArtifactVersions LockLeases LockFormat CurrentAttempt"
            + " Participant Transactions SqlStates Setting Settings SettingException Values"
            + " Conflicts ProblemSender",
        "spring.internal.webflux|BadRequest Body BodyCollector BodyDigester BodySummary ByteWriter"
            + " Call CallFactory Config DuplicateAnswer Ending Engine Form HeaderLog HeaderValue"
            + " HttpRecords Identity Inquiry Key KeyValues Loss NonBlockingEngine Owners"
            + " PartsDigest PathPattern ProblemDetails PublicForms RequestKeys RequestView"
            + " ResponseBudget ResponseBuffer Route Routes Run RunEnder RunReport Setting"
            + " SettingException Settings SqlStates StoredResponse Verdict",
        "spring|ArtifactVersions Threads Engine Operations Json Config Setting Settings"
            + " SettingException Values Transactions Transaction OpenTransaction Resets"
            + " DatabaseFamily Isolation Participant SqlStates Guard Framework Route HandlerReport"
            + " PendingTransaction HttpRecords Conflicts ProblemSender Call RunReport Policy"
            + " BackgroundOperation GuardedOperation RunInput Resumer RunScope Stages Run"
            + " DirectSteps CurrentAttempt Result RunEnds Verdict Fingerprint Tracing"
            + " NonBlockingEngine Operator Scheduler Step RunProgress OperationCall RunIndex Loss"
            + " CallInterceptor StagedStep MisuseException"
      })
  void usesOnlyTheseInternalTypes(String module, String allowed) {
    Set<String> used =
        new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .importPackages("dev.semel." + module)
                .stream()
                .filter(
                    type ->
                        !module.equals("spring")
                            || !type.getName().matches(".*\\.(webflux|gateway)\\..*"))
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .map(Dependency::getTargetClass)
                .map(JavaClass::getName)
                .filter(name -> name.matches("dev\\.semel\\.(servlet\\.)?internal\\..*"))
                .map(name -> name.replaceAll(".*\\.|\\$.*", ""))
                .collect(Collectors.toSet());

    assertThat(used).containsExactlyInAnyOrder(allowed.split(" ", -1));
  }
}
