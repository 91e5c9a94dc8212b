package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Http;
import dev.semel.rig.Tier;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Once a handler has begun, only its own word frees its key. Each row holds on both stacks. */
@Tag(Tier.QUICK)
class RunEndsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "/plain/returns-429|429, 429; ran 2",
        "/plain/returns-417|417, 417; ran 2",
        "/plain/returns-421|421, 421; ran 2",
        "/plain/returns-503|503, 503 replay; ran 1; listed",
        "/plain/throws-429|429, 429 replay; ran 1; listed",
        "/plain/throws-402|402, 402 replay; ran 1",
        "/plain/provider-429|429, 429 replay; ran 1; listed",
        "/released/returns-503|503, 503; ran 2",
        "/never/returns-429|429, 429 replay; ran 1",
        "/listing/returns-503|503, 503; ran 2",
        "/listing/throws-503|503, 503 replay; ran 1; listed",
        "/listing/throws-402|402, 402; ran 2",
        "/aspect/PASS/returns-429|429, 429; ran 2",
        "/aspect/PASS/provider-429|429, 429 replay; ran 1; listed",
        "/aspect/LIMIT/returns-200|429, 429; ran 0",
        "/aspect/REFUSE/returns-200|429, 429; ran 0",
        "/aspect/NO_SUCH_WAY/returns-200|400, 400; ran 0",
        "/aspect/THREAD/returns-200|200, 200 replay; ran 1",
        "/aspect/THREAD/returns-429|429, 429; ran 2",
        "/aspect/THREAD/throws-429|429, 429 replay; ran 1; listed",
        "/aspect/SWALLOW/throws-500|429, 429 replay; ran 1; listed",
        "/aspect/OVERRULE/returns-200|429, 429 replay; ran 1; listed",
        "/aspect/RETRY/throws-500|200, 200 replay; ran 2",
        "/future/LIMIT/returns-200|429, 429; ran 0",
        "/future/PASS/provider-429|429, 429 replay; ran 1; listed",
        "/future/FALL_BACK/returns-429|429, 429; ran 2",
        "/future/FALL_BACK/throws-500|429, 429 replay; ran 1; listed",
        "/mono/PASS/provider-429|429, 429 replay; ran 1; listed",
        "/mono/FALL_BACK/returns-429|429, 429; ran 2",
        "/mono/FALL_BACK/throws-500|429, 429 replay; ran 1; listed",
        "/refreshed/throws-429|429, 429 replay; ran 1; listed",
        "/reflected/call/returns-200|200, 200 replay; ran 1",
        "/reflected/call/throws-402|402, 402 replay; ran 1",
        "/reflected/call/provider-429|429, 429 replay; ran 1; listed",
        "/reflected/swallow/throws-500|429, 429 replay; ran 1; listed",
        "/reflected/refuse/returns-200|429, 429 replay; ran 0; listed",
        "/reflected/proceed/returns-429|429, 429; ran 2",
        "/reflected/proceed-to-limit/returns-200|429, 429; ran 0",
        "/helped/call/provider-429|429, 429 replay; ran 1; listed",
        "/cast/call/provider-429|429, 429 replay; ran 1; listed",
        "/signed/plain/denies-403|403, 403 replay; ran 1; listed",
        "/signed/aspect/PASS/denies-403|403, 403 replay; ran 1; listed"
      })
  void requestAndItsRetry(String path, String story) {
    for (Stack stack : Stack.values()) {
      Http request = Stack.as("ann", "north", "pay", stack.app().post(path));

      assertThat(stack.story(request, request)).as("%s on %s", path, stack).isEqualTo(story);
    }
  }

  @ParameterizedTest
  @EnumSource
  void storedRefusalAsksForNoRetry(Stack stack) {
    Http request = stack.app().post("/plain/provider-429");
    request.send();

    assertThat(request.send().header("Retry-After")).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void callThatAnAspectHasGivenUpOnCannotBeginOnceTheKeyIsFree(Stack stack) throws Exception {
    App app = stack.app();
    assertThat(stack.story(app.post("/aspect/LATE/returns-200"))).isEqualTo("429; ran 0");
    FutureTask<Object> queued = app.bean(Till.Aspects.class).queued;
    int before = app.runs();

    queued.run();

    assertThat(queued.get()).isInstanceOf(IllegalStateException.class);
    assertThat(app.runs()).isEqualTo(before);
  }

  @ParameterizedTest
  @EnumSource
  void eachHopOfRedirectRunsOnce(Stack stack) {
    Http first = stack.app().post("/orders/returns-201");
    Http second = first.at("/orders/returns-201/");

    assertThat(stack.story(first, second, first, second))
        .isEqualTo("307, 201, 307 replay, 201 replay; ran 2");
  }

  @ParameterizedTest
  @EnumSource
  void conflictWithNoKeyRunsOnce(Stack stack) {
    Http request = Http.post(stack.app().port(), "/plain/returns-409");

    assertThat(stack.story(request, request)).isEqualTo("409, 422 duplicate; ran 1");
  }

  @ParameterizedTest
  @EnumSource
  void ownSecurityAdvisorComesBeforeTheRunAndTheReplay(Stack stack) {
    Http request = stack.app().post("/signed/checked");
    Http allowed = Stack.as("ann", "north", "pay", request);
    Http denied = Stack.as("ann", "north", "read", request);

    assertThat(stack.story(denied, allowed, denied, allowed))
        .isEqualTo("403, 200, 403, 200 replay; ran 1");
  }
}
