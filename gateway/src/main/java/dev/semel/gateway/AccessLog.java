package dev.semel.gateway;

import io.micrometer.common.KeyValue;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.observation.ServerRequestObservationContext;

/**
 * Logs a line for each request of a client, from the observation on which the guard notes its
 * decision. The query is left out, as it may hold secrets, and the path is already escaped.
 */
final class AccessLog implements ObservationHandler<ServerRequestObservationContext> {
  private static final Logger log = LoggerFactory.getLogger("dev.semel.access");

  private final boolean wanted;

  AccessLog(Options options) {
    wanted = options.get(GatewaySettings.ACCESS_LOG);
  }

  @Override
  public boolean supportsContext(Observation.Context context) {
    return wanted && context instanceof ServerRequestObservationContext;
  }

  @Override
  public void onStart(ServerRequestObservationContext context) {
    context.put(AccessLog.class, System.nanoTime());
  }

  @Override
  public void onStop(ServerRequestObservationContext context) {
    if (!RequestLimit.hasSeen(context.getAttributes())) {
      return;
    }
    ServerHttpRequest request = context.getCarrier();
    InetSocketAddress peer = request.getRemoteAddress();
    HttpStatusCode status = context.getResponse().getStatusCode();
    long start = context.getRequired(AccessLog.class);
    log.info(
        "client={} method={} path={} status={} ms={} outcome={} reference={}",
        peer == null ? "-" : peer.getHostString(),
        request.getMethod(),
        request.getURI().getRawPath(),
        status == null || !context.getResponse().isCommitted() ? "-" : status.value(),
        Duration.ofNanos(System.nanoTime() - start).toMillis(),
        noted(context, "semel.outcome"),
        noted(context, "semel.reference"));
  }

  private static String noted(Observation.Context context, String name) {
    KeyValue noted = context.getHighCardinalityKeyValue(name);
    return noted == null ? "-" : noted.getValue();
  }
}
