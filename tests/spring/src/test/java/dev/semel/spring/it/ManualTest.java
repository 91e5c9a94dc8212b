package dev.semel.spring.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Decision;
import dev.semel.rig.Tier;
import dev.semel.spring.internal.settings.StarterSettings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the README and the pages of the manual to the code. */
@Tag(Tier.QUICK)
class ManualTest {
  private static final Pattern JAVA = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);
  private static final Pattern IMPORT = Pattern.compile("(?m)^import .*;$");

  /** A page must import Semel's own types itself, as its reader has to. */
  private static final List<String> KNOWN_TO_READERS =
      List.of(
          "java.io",
          "java.nio.charset",
          "java.time",
          "java.util",
          "java.util.concurrent",
          "java.sql",
          "javax.sql",
          "jakarta.servlet",
          "jakarta.servlet.http",
          "jakarta.persistence",
          "org.springframework.beans.factory.annotation",
          "org.springframework.context.annotation",
          "org.springframework.dao",
          "org.springframework.http",
          "org.springframework.jdbc.core",
          "org.springframework.transaction.annotation",
          "org.springframework.web.bind.annotation",
          "org.springframework.boot.test.context",
          "org.junit.jupiter.api");

  static List<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.list(Path.of("../../docs"))) {
      return Stream.concat(
              Stream.of("README", "CONTRIBUTING", "CHANGELOG")
                  .map(name -> Path.of("../../" + name + ".md")),
              docs.filter(page -> page.toString().endsWith(".md")).sorted())
          .toList();
    }
  }

  /** The blocks of a page are the members of one class. */
  @Test
  void codeCompiles(@TempDir Path folder) throws IOException {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "-proc:none",
                "-encoding",
                "UTF-8",
                "-d",
                folder.toString(),
                "-cp",
                System.getProperty("java.class.path")));
    for (Path page : pages()) {
      if (page.endsWith("tutorial.md")) {
        continue; // Its blocks are whole files, which scripts/tutorial builds and runs.
      }
      String code =
          JAVA.matcher(Files.readString(page))
              .results()
              .map(block -> block.group(1))
              .collect(Collectors.joining());
      String name = page.getFileName().toString().replaceAll("\\W", "_");
      String imports =
          Stream.concat(
                  KNOWN_TO_READERS.stream().map(known -> "import " + known + ".*;"),
                  IMPORT.matcher(code).results().map(MatchResult::group))
              .collect(Collectors.joining());
      arguments.add(
          Files.writeString(
                  folder.resolve(name + ".java"),
                  imports + "class " + name + " {" + IMPORT.matcher(code).replaceAll("") + "}")
              .toString());
    }
    var errors = new ByteArrayOutputStream();

    int status =
        javax.tools.ToolProvider.getSystemJavaCompiler()
            .run(null, errors, errors, arguments.toArray(String[]::new));

    assertThat(status).as(errors.toString(UTF_8)).isZero();
  }

  @ParameterizedTest
  @MethodSource("pages")
  void linksLeadSomewhere(Path page) throws IOException {
    assertThat(
            Pattern.compile("]\\(([^)#:]+)[#)]")
                .matcher(Files.readString(page))
                .results()
                .map(link -> page.resolveSibling(link.group(1))))
        .allMatch(Files::exists);
  }

  @ParameterizedTest
  @MethodSource("pages")
  void linksToSectionsFindTheirHeadings(Path page) throws IOException {
    Matcher link = Pattern.compile("]\\(([^)#:]*)#([^)]+)\\)").matcher(Files.readString(page));
    while (link.find()) {
      assertThat(anchorsOf(link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1))))
          .as(link.group())
          .contains(link.group(2));
    }
  }

  private static List<String> anchorsOf(Path page) throws IOException {
    return Files.readAllLines(page).stream()
        .filter(line -> line.matches("#+ .*"))
        .map(
            line -> line.toLowerCase(Locale.ROOT).replaceAll("^#+ |[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  @Test
  void everyRefusalAndPropertyIsListed() throws IOException {
    assertThat(anchorsOf(Path.of("../../docs/answers.md")))
        .containsAll(
            EnumSet.range(Decision.DUPLICATE, Decision.RECORD_UNREADABLE).stream()
                .map(Decision::code)
                .toList());
    assertThat(Files.readString(Path.of("../../docs/settings.md")))
        .contains(
            StarterSettings.all().stream()
                .map(
                    setting ->
                        "| `"
                            + setting.name()
                            + "` | `"
                            + setting.fallback()
                            + "` | "
                            + setting.description())
                .toList());
  }
}
