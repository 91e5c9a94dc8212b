package dev.semel.internal.http;

import static java.util.Objects.requireNonNullElse;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Tells a host name that may stand for a tenant from one that only says which node a request has
 * reached.
 */
final class Hosts {
  private static final Pattern ADDRESS = Pattern.compile("[\\d.]+|.*:.*");
  private static final Pattern PORT = Pattern.compile("\\.?(:\\d+)?$");

  private final String node = firstLabel(ownName().toLowerCase(Locale.ROOT));

  /** A host and its tenant. Most applications see the same host in every request. */
  private volatile Map.Entry<String, String> latest = Map.entry("", "");

  /** Empty for an IP address, a name with no domain, and this node's own name. */
  String tenantOf(RequestView request) {
    String forwarded = request.header("X-Forwarded-Host");
    String named = forwarded.isBlank() ? request.host() : forwarded.split(",", 2)[0];
    Map.Entry<String, String> known = latest;
    if (!known.getKey().equals(named)) {
      known = Map.entry(named, tenantOf(named));
      latest = known;
    }
    return known.getValue();
  }

  private String tenantOf(String named) {
    String host = PORT.matcher(named.strip().toLowerCase(Locale.ROOT)).replaceFirst("");
    return host.indexOf('.') < 0 || ADDRESS.matcher(host).matches() || firstLabel(host).equals(node)
        ? ""
        : host;
  }

  private static String firstLabel(String host) {
    int dot = host.indexOf('.');
    return dot < 0 ? host : host.substring(0, dot);
  }

  private static String ownName() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException notInAnyDirectory) {
      return requireNonNullElse(System.getenv("HOSTNAME"), "");
    }
  }
}
