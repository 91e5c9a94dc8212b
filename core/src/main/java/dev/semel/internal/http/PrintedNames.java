package dev.semel.internal.http;

import java.lang.reflect.Method;
import java.security.Principal;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Recognises a principal whose name is only what some object prints. Such a name may change from
 * one request to the next, though the caller has not.
 */
final class PrintedNames {
  private static final String SECURITY = "org.springframework.security.";
  private static final Pattern OBJECT_TO_STRING =
      Pattern.compile("[.$][A-Z][\\w$]{0,200}@[0-9a-f]{1,8}(?![\\w.-])");

  /** Of Spring Security's tokens that leave their name to the object inside, the way to it. */
  private static final ClassValue<Optional<Method>> USER_GETTERS =
      new ClassValue<>() {
        @Override
        protected Optional<Method> computeValue(Class<?> type) {
          try {
            Class<?> namer = type.getMethod("getName").getDeclaringClass();
            return namer.getName().equals(SECURITY + "authentication.AbstractAuthenticationToken")
                ? Optional.of(namer.getMethod("getPrincipal"))
                : Optional.empty();
          } catch (NoSuchMethodException e) {
            throw new IllegalStateException(
                "A principal has a name, and a token has a principal", e);
          }
        }
      };

  private static final ClassValue<Optional<Method>> PROVIDER_GETTERS =
      new ClassValue<>() {
        @Override
        protected Optional<Method> computeValue(Class<?> type) {
          return Stream.of(type.getMethods())
              .filter(method -> method.getName().equals("getAuthorizedClientRegistrationId"))
              .findFirst();
        }
      };

  private static final Set<String> NAMED_TYPES =
      Set.of(
          Principal.class.getName(),
          CharSequence.class.getName(),
          Number.class.getName(),
          UUID.class.getName(),
          SECURITY + "core.userdetails.UserDetails",
          SECURITY + "core.AuthenticatedPrincipal");

  private final Set<Class<?>> reported = ConcurrentHashMap.newKeySet();

  /** Warns once for each type that is found to print its name. */
  boolean isPrinted(Principal principal, String name) {
    Object user =
        USER_GETTERS.get(principal.getClass()).map(getter -> call(getter, principal)).orElse(null);
    if ((user == null || hasName(user.getClass())) && !OBJECT_TO_STRING.matcher(name).find()) {
      return false;
    }
    Class<?> type = (user == null ? principal : user).getClass();
    if (reported.add(type)) {
      LoggerFactory.getLogger(Senders.class)
          .warn(
              "A caller's name is the toString() of a {}. That does not say who the caller is, so a"
                  + " retry is replayed only while its credentials stay the same. Add a"
                  + " CallerResolver that returns Caller.named(the user's id).",
              type.getName());
    }
    return true;
  }

  /** The identity provider that a user has signed in through, if the principal names one. */
  String providerOf(@Nullable Principal principal) {
    return principal == null
        ? ""
        : PROVIDER_GETTERS
            .get(principal.getClass())
            .map(getter -> String.valueOf(call(getter, principal)))
            .orElse("");
  }

  private static boolean hasName(@Nullable Class<?> type) {
    return type != null
        && (NAMED_TYPES.contains(type.getName())
            || hasName(type.getSuperclass())
            || Stream.of(type.getInterfaces()).anyMatch(PrintedNames::hasName));
  }

  private static @Nullable Object call(Method getter, Principal token) {
    try {
      return getter.invoke(token);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot read the principal of " + token.getClass(), e);
    }
  }
}
