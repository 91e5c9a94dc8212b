package dev.semel.bench;

import java.util.List;
import java.util.Locale;

/** Horizontal bars, as SVG. */
record Chart(String title, List<Bar> bars) {
  record Bar(String label, double value, boolean isSemel) {}

  String svg() {
    double most = bars.stream().mapToDouble(Bar::value).max().orElseThrow();
    int height = 44 + 27 * bars.size();
    var svg =
        new StringBuilder(
            """
            <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 680 %d" font-family="sans-serif" font-size="14">
            <rect width="680" height="%d" fill="#fff"/>
            <text x="10" y="22" font-weight="bold">%s</text>
            """
                .formatted(height, height, title));
    int y = 38;
    for (Bar bar : bars) {
      double width = bar.value() / most * 410;
      svg.append(
          String.format(
              Locale.ROOT,
              "<text x=\"10\" y=\"%d\">%s</text><rect x=\"200\" y=\"%d\" width=\"%.0f\""
                  + " height=\"21\" fill=\"%s\"/><text x=\"%.0f\" y=\"%d\">%,.0f</text>\n",
              y + 16,
              bar.label(),
              y,
              width,
              bar.isSemel() ? "#1f57c3" : "#a3abbb",
              width + 208,
              y + 16,
              bar.value()));
      y += 27;
    }
    return svg.append("</svg>\n").toString();
  }
}
