package dev.semel.spring.internal.methods;

import dev.semel.internal.run.MisuseException;
import dev.semel.internal.transaction.SqlStates;
import java.util.NoSuchElementException;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.EvaluationException;
import org.springframework.expression.spel.SpelEvaluationException;

/** Why Semel itself has failed a listener's call with an exception, which leaves no record. */
enum OwnRefusal {
  /** The message has no key, or cannot be stored. The next one may well run. */
  OF_MESSAGE,
  /** The next messages would fail too. */
  OF_CODE;

  /** For a call whose method was entered. Null if the exception is the method's own. */
  static @Nullable OwnRefusal ofRun(Throwable thrown) {
    return SqlStates.causes(thrown).anyMatch(MisuseException.class::isInstance) ? OF_CODE : null;
  }

  /**
   * For any other. The call is read again, since the exception may also be one that an earlier run
   * has left for its duplicates.
   */
  static @Nullable OwnRefusal before(
      RunOnceAdvice advice, MethodInvocation call, Throwable thrown) {
    try {
      var unusedKey = advice.keyOf(call);
      var unusedPayload = advice.fingerprintOf(call);
    } catch (IllegalArgumentException | EvaluationException e) {
      return isValueMissing(e) ? OF_MESSAGE : OF_CODE;
    }
    ResumableMethod resumable = advice.resumable();
    if (resumable != null && thrown instanceof IllegalArgumentException) {
      try {
        var unused = resumable.background().copiesOf(resumable.storedArguments(call));
      } catch (IllegalArgumentException tooLarge) {
        return OF_MESSAGE;
      }
    }
    return ofRun(thrown);
  }

  private static boolean isValueMissing(RuntimeException failure) {
    return failure.getCause() instanceof NoSuchElementException
        || (failure instanceof SpelEvaluationException spel
            && spel.getMessageCode().name().contains("NULL"));
  }
}
