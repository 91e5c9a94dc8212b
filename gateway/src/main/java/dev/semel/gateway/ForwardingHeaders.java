package dev.semel.gateway;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.netty.handler.ipfilter.IpSubnetFilterRule;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.regex.Pattern;
import org.springframework.cloud.gateway.filter.headers.HttpHeadersFilter;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.web.server.ServerWebExchange;

/**
 * Tells the upstream where a request came from. Spring's own filters for this say nothing about a
 * client that is not itself a trusted proxy, and they have removed the incoming headers by now.
 */
final class ForwardingHeaders implements HttpHeadersFilter, Ordered {
  private static final Pattern FORWARDING = Pattern.compile("(?i)forwarded|x-forwarded-.*");

  private final List<IpSubnetFilterRule> trustedProxies;

  ForwardingHeaders(Options options) {
    trustedProxies = options.get(GatewaySettings.TRUSTED_PROXIES);
  }

  /** After the hop-by-hop filter, or a client could have these removed by naming them. */
  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE;
  }

  @Override
  public HttpHeaders filter(HttpHeaders input, ServerWebExchange exchange) {
    InetSocketAddress peer = requireNonNull(exchange.getRequest().getRemoteAddress());
    HttpHeaders received = exchange.getRequest().getHeaders();
    var headers = new HttpHeaders();
    headers.addAll(input);
    if (trustedProxies.stream().anyMatch(network -> network.matches(peer))) {
      received.forEach(
          (name, lines) -> {
            if (FORWARDING.matcher(name).matches()) {
              headers.put(name, lines);
            }
          });
    }
    String address = NetUtil.toAddressString(peer.getAddress());
    String host = requireNonNullElse(received.getFirst(HttpHeaders.HOST), "");
    String scheme = exchange.getRequest().getSslInfo() == null ? "http" : "https";
    int port = exchange.getRequest().getURI().getPort();
    append(headers, "X-Forwarded-For", address);
    append(
        headers,
        "Forwarded",
        "for="
            + (address.contains(":") ? quoted("[" + address + "]") : address)
            + ";proto="
            + scheme
            + ";host="
            + quoted(host));
    headers.putIfAbsent("X-Forwarded-Host", List.of(host));
    // This port would be wrong beside another proxy's scheme.
    if (headers.putIfAbsent("X-Forwarded-Proto", List.of(scheme)) == null) {
      int usual = scheme.equals("http") ? 80 : 443;
      headers.putIfAbsent("X-Forwarded-Port", List.of(Integer.toString(port < 0 ? usual : port)));
    }
    return headers;
  }

  private static void append(HttpHeaders headers, String name, String value) {
    List<String> earlier = headers.getOrEmpty(name);
    headers.set(name, earlier.isEmpty() ? value : String.join(", ", earlier) + ", " + value);
  }

  private static String quoted(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }
}
