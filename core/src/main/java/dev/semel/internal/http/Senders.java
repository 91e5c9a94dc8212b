package dev.semel.internal.http;

import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.ByteWriter;
import dev.semel.internal.Digest;
import dev.semel.internal.record.Signs;
import dev.semel.internal.record.Signs.Kind;
import dev.semel.internal.run.Pointers;
import dev.semel.internal.run.Policy;
import dev.semel.internal.run.Sender;
import dev.semel.internal.settings.PathPattern;
import dev.semel.store.RecordId;
import java.security.Principal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one rule for senders. A request runs only if it is surely new, and is replayed only if it is
 * surely the same request from the same sender. Any other is refused. Three things tell the engine
 * which it is:
 *
 * <ul>
 *   <li>The <b>caller</b> names the record. Requests of two callers never meet, unless a pointer
 *       joins them.
 *   <li>The <b>signs</b> are kept in the record, and a replay needs them all to match.
 *   <li>A <b>pointer</b> leads to the first record although the caller's name has changed with its
 *       token.
 * </ul>
 *
 * <pre>
 * The caller is named by       Verified   Credentials are a sign   Pointer
 * scope=global                 -          no                       no
 * a CallerResolver             yes        no                       no
 * a principal's own name       yes        no                       no
 * the user's scope-headers     yes        no                       no
 * a principal's toString()     no         yes                      yes, and an alias
 * Authorization or X-Api-Key   no         yes                      yes
 * nothing                      no         yes                      yes
 * </pre>
 *
 * Stored records depend on the callers and on the names of pointers.
 */
final class Senders {
  /**
   * No two senders come up with the same one of these: a UUID, a random one without dashes, or a
   * ULID.
   */
  private static final Pattern UNIQUE =
      Pattern.compile(
          "(?i)\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}|(?<![a-z0-9])(\\p{XDigit}{12}[47]\\p{XDigit}{3}[89ab]\\p{XDigit}{15}|(?!\\d{26})[0-7][0-9a-hjkmnp-tv-z]{25})(?![a-z0-9])");

  /** A wrong match needs two digests of this length to be equal by chance. */
  private static final int SIGN_BYTES = 16;

  private final PrintedNames printedNames = new PrintedNames();
  private final Hosts hosts = new Hosts();
  private final String namespace;

  /** How far a caller's name can be trusted. */
  private enum Proof {
    GLOBAL,
    VERIFIED,
    /** The name is only what some object prints, which may change, or be another user's too. */
    PRINTED,
    NONE
  }

  private record Caller(Identity identity, Proof proof) {
    boolean isUnverified() {
      return proof == Proof.PRINTED || proof == Proof.NONE;
    }
  }

  /**
   * What the rule has made of a request.
   *
   * @param session of an anonymous caller, which counts in the fingerprint; otherwise empty
   */
  record Found(RecordId id, Sender sender, String session) {}

  Senders(String namespace) {
    this.namespace = namespace;
  }

  /** The digest is of what two requests must have in common to be the same. */
  Found of(RequestView request, Route route, Key key, BodySummary body, Supplier<Digest> digest) {
    Caller caller = callerOf(request, route);
    var marks = new SenderMarks(request, route);
    String host = hosts.tenantOf(request);
    Map<Kind, List<String>> signs = signsOf(request, route, caller, marks, host, body);
    boolean hashed = key.source() == Policy.KeySource.HASH;
    // Two people may well send the same request with no key, so there the signs are part of the
    // name.
    Identity holder =
        hashed
            ? caller
                .identity()
                .marked(flat(signs))
                .marked(caller.proof() == Proof.NONE ? marks.visitor() : List.of())
            : caller.identity();
    RecordId id = holder.recordOf(namespace, key);
    RecordId alias =
        caller.proof() == Proof.PRINTED
            ? aliasOf(caller, marks, key, hashed ? flat(signs) : null)
            : null;
    RecordId pointer =
        caller.isUnverified() ? pointerOf(request, route, key, marks.token(), signs, digest) : null;
    var sender =
        new Sender(
            hashed ? stored(Map.of(), key, alias, pointer) : stored(signs, key, alias, pointer),
            key.source() == Policy.KeySource.CHOSEN
                ? sentTo(request, route, key, host, body)
                : () -> new byte[0],
            replaysOf(request, route, caller, hashed),
            alias,
            pointer,
            false);
    return new Found(
        id,
        sender,
        caller.identity().isAnonymous() ? requireNonNullElse(request.sessionId(), "") : "");
  }

  /**
   * What tells the request that follows a redirect from a retry of the one that got it. Only a
   * redirect needs it, and by then the server may have reused the request.
   */
  private static Supplier<byte[]> sentTo(
      RequestView request, Route route, Key key, String host, BodySummary body) {
    String method = request.method();
    String scheme = request.header("X-Forwarded-Proto");
    String uri = request.uri();
    String query = request.query();
    return () -> {
      Digest content = new Digest().add(key.parts());
      Digest address = new Digest().add(key.parts()).add(scheme + host).add(uri);
      if (route.comparesRequest) {
        content.add(method).add(body.digest());
        address.add(RequestDigest.query(query, route));
      }
      return Sender.sentTo(content.finish(), address.finish());
    };
  }

  private Caller callerOf(RequestView request, Route route) {
    Identity given = route.global ? Identity.GLOBAL : request.resolvedCaller();
    if (given != null) {
      return new Caller(
          inTenant(given, request, route),
          given.isGlobal() ? Proof.GLOBAL : given.isAnonymous() ? Proof.NONE : Proof.VERIFIED);
    }
    Principal principal = request.principal();
    String name = principal == null ? null : principal.getName();
    if (principal != null && name != null && !name.isBlank()) {
      return new Caller(
          inTenant(Identity.named(name), request, route),
          printedNames.isPrinted(principal, name) ? Proof.PRINTED : Proof.VERIFIED);
    }
    Map<String, String> sent = new HashMap<>();
    boolean hasCredentials = false;
    for (String header : route.scopeHeaders) {
      String value = request.header(header);
      if (!value.isBlank()) {
        sent.put(header, value);
        hasCredentials |=
            header.equalsIgnoreCase("Authorization") || header.equalsIgnoreCase("Cookie");
      }
    }
    boolean verified = route.namesScopeHeaders && !sent.isEmpty() && !hasCredentials;
    return new Caller(
        inTenant(sent.isEmpty() ? Identity.ANONYMOUS : Identity.withHeaders(sent), request, route),
        verified ? Proof.VERIFIED : Proof.NONE);
  }

  private Map<Kind, List<String>> signsOf(
      RequestView request,
      Route route,
      Caller caller,
      SenderMarks marks,
      String host,
      BodySummary body) {
    List<String> tenant = new ArrayList<>();
    if (route.mayHaveTenants) {
      tenant.add(host);
      tenant.addAll(marks.tenant());
    }
    if (caller.proof() != Proof.GLOBAL) {
      // Two issuers may each have a user of the same name.
      tenant.addAll(marks.token().realm());
      tenant.add(printedNames.providerOf(request.principal()));
    }
    List<String> action = new ArrayList<>(marks.of(SenderMarks.Role.ACTION));
    action.add(body.type().parameters().getOrDefault("action", ""));
    String version = body.type().parameters().get("version");
    if (version != null) {
      action.add("version=" + version);
    }
    Map<Kind, List<String>> signs = new EnumMap<>(Kind.class);
    signs.put(Kind.TENANT, tenant);
    signs.put(Kind.ACTS_FOR, marks.of(SenderMarks.Role.PERSON));
    signs.put(Kind.ACTION, action);
    signs.put(
        Kind.CREDENTIALS,
        switch (caller.proof()) {
          case GLOBAL, VERIFIED -> List.of();
          case PRINTED -> marks.steady(marks.allThatMaySignIn());
          case NONE -> marks.credentials();
        });
    signs.put(
        Kind.PATH,
        route.signsPath
            ? List.of(request.method(), String.join("/", PathPattern.split(request.path())))
            : List.of());
    return signs;
  }

  /**
   * Semel cannot tell the repeat of a request with no key from a retry, nor a stranger who hashes
   * alike from its sender.
   */
  private static Sender.Replays replaysOf(
      RequestView request, Route route, Caller caller, boolean hashed) {
    if (!route.replays || !hashed) {
      return route.replays ? Sender.Replays.ALWAYS : Sender.Replays.NEVER;
    }
    if (caller.proof() == Proof.GLOBAL
        || (caller.identity().isAnonymous() && request.sessionId() == null)) {
      return Sender.Replays.NEVER;
    }
    return route.replaysHashed
        ? Sender.Replays.ALWAYS
        : request.isNavigation() ? Sender.Replays.DOUBLE_CLICK : Sender.Replays.NEVER;
  }

  /**
   * Only the holder of these credentials can name it, so unlike a pointer it may lead to a replay.
   */
  private RecordId aliasOf(
      Caller caller, SenderMarks marks, Key key, @Nullable List<String> hashedSigns) {
    Identity alias = caller.identity().narrowedTo("alias", "").marked(marks.allThatMaySignIn());
    return (hashedSigns == null ? alias : alias.marked(hashedSigns)).recordOf(namespace, key);
  }

  /**
   * Two people may both choose a key such as {@code order-1}, so that has a pointer only under the
   * subject of a JWT.
   */
  private @Nullable RecordId pointerOf(
      RequestView request,
      Route route,
      Key key,
      BearerToken token,
      Map<Kind, List<String>> signs,
      Supplier<Digest> digest) {
    boolean hashed = key.source() == Policy.KeySource.HASH;
    boolean unique = !hashed && UNIQUE.matcher(key.text()).find();
    if (!unique && token.subject().isEmpty()) {
      return null;
    }
    Digest name =
        digest.get().add(unique ? List.of() : token.realm()).add(unique ? "" : token.subject());
    if (hashed) {
      signs.forEach((kind, values) -> name.add(kind == Kind.CREDENTIALS ? List.of() : values));
    }
    return inTenant(new Identity(List.of("pointer", Digest.base64(name.finish()))), request, route)
        .recordOf(namespace, key);
  }

  /**
   * Each digest is salted with the key, which the store does not have, so that no value can be
   * looked up.
   */
  private static Signs stored(
      Map<Kind, List<String>> signs,
      Key key,
      @Nullable RecordId alias,
      @Nullable RecordId pointer) {
    var pointers = new ByteWriter(64);
    if (alias != null) {
      pointers.put(Pointers.nameOf(alias));
    }
    if (pointer != null) {
      pointers.put(Pointers.nameOf(pointer));
    }
    Signs kept =
        Signs.NONE.with(Kind.POINTERS, pointers.size() == 0 ? null : pointers.toByteArray());
    for (Map.Entry<Kind, List<String>> sign : signs.entrySet()) {
      if (Collections.frequency(sign.getValue(), "") < sign.getValue().size()) {
        kept =
            kept.with(
                sign.getKey(),
                Arrays.copyOf(
                    new Digest().add(key.parts()).add(sign.getValue()).finish(), SIGN_BYTES));
      }
    }
    return kept;
  }

  private static List<String> flat(Map<Kind, List<String>> signs) {
    return signs.entrySet().stream()
        .flatMap(sign -> Stream.concat(Stream.of(sign.getKey().name()), sign.getValue().stream()))
        .toList();
  }

  private static Identity inTenant(Identity person, RequestView request, Route route) {
    Identity caller = person;
    for (String name : route.tenantHeaders) {
      String value = request.header(name);
      caller =
          caller.inTenant(name.equalsIgnoreCase("Host") ? value.toLowerCase(Locale.ROOT) : value);
    }
    return caller;
  }

  /**
   * What to tell the application's developer of a refusal: which sign differed, and what would
   * settle it.
   */
  static String cureFor(Kind difference) {
    return switch (difference) {
      case TENANT ->
          "its host, a header that names a tenant, or its token's issuer differs. If these are two"
              + " tenants, name the header in 'tenant-headers', or add a CallerResolver. If there"
              + " are no tenants, set 'tenant-headers' to nothing.";
      case ACTS_FOR ->
          "a header that says for whom it acts differs. If these are two people, name that header"
              + " in 'tenant-headers'.";
      case ACTION ->
          "a header that says what it does differs, such as SOAPAction or Content-Range. The client"
              + " needs a key for each action, or name that header in 'tenant-headers'.";
      case PATH -> "its path differs. Give each sender a route with its own 'key-space'.";
      default ->
          "its credentials or cookies differ, and nothing says who the caller is. Authenticate in"
              + " front of Semel, add a CallerResolver, or name the header with the user's id in"
              + " 'scope-headers'.";
    };
  }
}
