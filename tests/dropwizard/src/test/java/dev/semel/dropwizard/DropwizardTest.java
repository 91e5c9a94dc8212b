package dev.semel.dropwizard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.resttests.Application;
import dev.semel.resttests.Launcher;
import dev.semel.resttests.RestContract;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.Wait;
import dev.semel.servlet.IdempotencyFilter;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.EnumSet;
import java.util.List;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;
import org.junit.jupiter.api.Test;

class DropwizardTest extends RestContract {
  @Override
  protected Launcher launcher() {
    return ShopApplication.LAUNCHER;
  }

  @Override
  protected AutoCloseable startServlet(int port, String store) throws Exception {
    var context = new ServletContextHandler();
    context.addFilter(
        IdempotencyFilter.builder().store(store).build(), "/*", EnumSet.of(DispatcherType.REQUEST));
    context.addServlet(
        new HttpServlet() {
          @Override
          protected void doPost(HttpServletRequest request, HttpServletResponse response)
              throws IOException {
            response.getWriter().print("servlet");
          }
        },
        "/*");
    var server = new Server(new InetSocketAddress(Io.loopback(), port));
    server.setHandler(context);
    server.start();
    return server::stop;
  }

  @Test
  void servletFilterRunsSuspendedResponseOnceWhenItTimesOut() {
    for (String then : List.of("timeout", "excuse", "cancel")) {
      String id = Application.heldId();
      int before = app.inDoubt();
      Http request = app.post("/filtered/suspended?then=" + then, id);
      int status = request.send().status();
      assertThat(request.send().outcome()).isEqualTo(status + " replay");
      assertThat(app.runs(id)).isOne();
      Wait.until(() -> app.inDoubt() == before + 1);
    }
  }

  @Test
  void chunkedOutputAndSubResourcesAreGuarded() throws IOException {
    assertAlike("chunks", request -> request);
    assertAlike("located", request -> request);
    assertOutlivesHangUp("chunks");
  }
}
