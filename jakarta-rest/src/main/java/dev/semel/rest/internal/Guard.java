package dev.semel.rest.internal;

import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.content.HeaderValue;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.http.BadRequest;
import dev.semel.internal.http.BodySummary;
import dev.semel.internal.http.CallFactory;
import dev.semel.internal.http.DuplicateAnswer;
import dev.semel.internal.http.Key;
import dev.semel.internal.http.RequestKeys;
import dev.semel.internal.http.Route;
import dev.semel.internal.http.RunEnder;
import dev.semel.internal.http.RunReport;
import dev.semel.internal.http.body.Body;
import dev.semel.internal.http.body.BodyDigester;
import dev.semel.internal.run.Call;
import dev.semel.internal.run.Inquiry;
import dev.semel.internal.run.Verdict;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.SettingException;
import dev.semel.internal.transaction.Transactions;
import dev.semel.rest.RestReconciler;
import dev.semel.servlet.internal.PublicForms;
import jakarta.ws.rs.container.ContainerRequestContext;
import java.io.IOException;
import java.util.Collection;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The way of a request: find its route and key, ask the engine, and act on the verdict. */
public final class Guard implements AutoCloseable {
  /** Puts a request filter after all others, so that a replay has passed their checks too. */
  public static final int INNERMOST = 1_000_000_000;

  private static final Pattern LENGTH = Pattern.compile("\\d{1,18}");

  private final BodyDigester digester = new BodyDigester("a filter that puts the body back");
  private final Hooks hooks;
  private final Engine engine;
  private final Coverage coverage;
  private final CallFactory calls;

  /** Opens the store. Throws {@link SettingException} if a handler cannot be guarded as asked. */
  public Guard(Config config, Hooks given, String application, Collection<Handler> handlers) {
    hooks = given.filledFrom(config);
    engine = new Engine(config, hooks.store, hooks.listeners, Transactions.JDBC);
    try {
      coverage = new Coverage(config, engine, handlers);
    } catch (RuntimeException e) {
      engine.close();
      throw e;
    }
    engine.serve(application);
    calls = new CallFactory(engine.namespace());
  }

  public Engine engine() {
    return engine;
  }

  /** Null if the request is not guarded. This does not block. */
  public @Nullable Route routeOf(
      Handler handler, ContainerRequestContext request, Supplier<Wire> wire) {
    return coverage.routeOf(handler, new RestView(request, wire, null));
  }

  /** Blocks while it reads the body and asks the store. The passage is also left in the request. */
  public Passage admit(Route route, ContainerRequestContext request, Wire wire) throws IOException {
    var view = new RestView(request, () -> wire, hooks.callerResolver);
    var answers = new Answers(request, hooks.problemWriter);
    Passage passage = Passage.attachTo(request);
    try {
      Key headerKey = RequestKeys.headerKey(view, route);
      if (headerKey == null && RequestKeys.passesWithoutHeader(view, route)) {
        return passage;
      }
      HeaderValue type = HeaderValue.parse(request.getHeaderString("Content-Type"));
      Body body =
          passage.keep(read(request, type.isMultipart() ? route.maxUpload : route.maxRequest));
      BodySummary summary = summarize(body, type, view, route);
      Key key = headerKey != null ? headerKey : RequestKeys.bodyKey(view, route, summary);
      request.setEntityStream(body.open());
      if (key == null) {
        return passage;
      }
      Call call = engine.resolve(calls.of(view, route, key, summary));
      Verdict verdict = engine.begin(call, inquiry(request, body));
      if (verdict instanceof Verdict.Proceed proceed) {
        passage.proceed(
            new GuardedRun(new RunEnder(proceed.run(), route, new RunReport()), answers, engine));
      } else if (verdict instanceof Verdict.Unguarded unguarded) {
        passage.proceedUnguarded(unguarded.attempt());
      } else {
        passage.answerWith(
            answers.of(DuplicateAnswer.to(verdict, route, key, verdict.referenceOf(call))));
      }
      // A hook may have read the body.
      request.setEntityStream(body.open());
    } catch (BadRequest refused) {
      engine.report(refused.decision(), route.name(), null);
      passage.answerWith(answers.of(refused.problem()));
    }
    return passage;
  }

  /** Waits up to {@code shutdown-wait} for runs to be recorded, and closes what it opened. */
  @Override
  public void close() {
    engine.close();
  }

  private static Body read(ContainerRequestContext request, long limit)
      throws IOException, BadRequest {
    long declared = declaredLength(request);
    if (declared > limit) {
      throw BadRequest.tooLarge(limit);
    }
    return Body.read(request.getEntityStream(), declared, limit);
  }

  /** The standard's own getter fails from 2GB on. */
  private static long declaredLength(ContainerRequestContext request) {
    String length = requireNonNullElse(request.getHeaderString("Content-Length"), "").strip();
    return LENGTH.matcher(length).matches() ? Long.parseLong(length) : -1;
  }

  private BodySummary summarize(Body body, HeaderValue type, RestView view, Route route)
      throws IOException, BadRequest {
    long declared = declaredLength(view.request());
    // Something in front may have parsed the body. It must not then compare equal to every other.
    if (body.size() == 0
        && (declared > 0
            || (declared < 0
                && (type.isMultipart()
                    || (type.isForm() && !view.header("Transfer-Encoding").isEmpty()))))) {
      return digester.unreadable(type, route);
    }
    return type.isMultipart()
        ? digester.digestUpload(body, type, route)
        : digester.digest(body, type, route);
  }

  private @Nullable Inquiry inquiry(ContainerRequestContext request, Body body) {
    RestReconciler reconciler = hooks.reconciler;
    if (reconciler == null) {
      return null;
    }
    return attempt -> {
      request.setEntityStream(body.open());
      return PublicForms.answerOf(reconciler.reconcile(attempt, request));
    };
  }
}
