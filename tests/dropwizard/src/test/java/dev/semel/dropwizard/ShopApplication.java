package dev.semel.dropwizard;

import dev.semel.micrometer.MicrometerListener;
import dev.semel.rest.IdempotencyFeature;
import dev.semel.rest.IdempotencyFeatureBuilder;
import dev.semel.resttests.Annotated;
import dev.semel.resttests.Controls;
import dev.semel.resttests.Decorations;
import dev.semel.resttests.Launcher;
import dev.semel.resttests.Ledger;
import dev.semel.resttests.Shop;
import dev.semel.rig.Child;
import dev.semel.servlet.IdempotencyFilter;
import io.dropwizard.auth.AuthDynamicFeature;
import io.dropwizard.auth.oauth.OAuthCredentialAuthFilter;
import io.dropwizard.core.Application;
import io.dropwizard.core.Configuration;
import io.dropwizard.core.setup.Environment;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import jakarta.servlet.DispatcherType;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.Principal;
import java.util.EnumSet;
import java.util.Optional;
import java.util.stream.Stream;
import org.glassfish.jersey.media.multipart.FormDataParam;
import org.glassfish.jersey.media.multipart.MultiPartFeature;
import org.glassfish.jersey.server.ChunkedOutput;
import org.glassfish.jersey.server.filter.RolesAllowedDynamicFeature;

/** A Dropwizard application, whose tokens read {@code name.role.serial}. */
public final class ShopApplication extends Application<Configuration> {
  static final Launcher LAUNCHER =
      (port, store, settings) ->
          Child.main(
              ShopApplication.class,
              Stream.concat(Stream.of(String.valueOf(port), store), Stream.of(settings))
                  .toArray(String[]::new));

  private static final SimpleMeterRegistry METERS = new SimpleMeterRegistry();

  private final IdempotencyFeatureBuilder semel =
      IdempotencyFeature.builder().set("paths", "/on/**");

  private final String store;

  private ShopApplication(String store) {
    this.store = store;
    semel.store(store);
  }

  record User(String getName, String role) implements Principal {}

  public abstract static class JerseyShop extends Shop {
    @POST
    @Path("upload")
    @Consumes("multipart/form-data")
    public String upload(
        @HeaderParam(ID) String id,
        @FormDataParam("account") String account,
        @FormDataParam("file") InputStream file)
        throws IOException {
      Ledger.count(id);
      return account + " " + file.readAllBytes().length;
    }

    @POST
    @Path("chunks")
    @Produces("application/x-ndjson")
    public ChunkedOutput<String> chunks(@HeaderParam(ID) String id) {
      Ledger.count(id);
      var chunks = new ChunkedOutput<String>(String.class, "\n");
      var unused =
          Ledger.gate(id)
              .thenRunAsync(
                  () -> {
                    try (chunks) {
                      chunks.write("1");
                      chunks.write("2");
                    } catch (IOException e) {
                      throw new UncheckedIOException(e);
                    }
                  });
      return chunks;
    }

    @Path("located")
    public Located locate() {
      return new Located();
    }
  }

  public static class Located {
    @POST
    public String pay(@HeaderParam(Shop.ID) String id) {
      Ledger.count(id);
      return "paid";
    }
  }

  @Path("on")
  public static class Guarded extends JerseyShop {}

  /** Guarded by the servlet filter, and not by the feature. */
  @Path("filtered")
  public static class Filtered extends JerseyShop {}

  @Path("off")
  public static class Unguarded extends JerseyShop {}

  @Path("meters")
  public static class Meters {
    @GET
    public String all() {
      return METERS.getMetersAsString();
    }
  }

  /** The arguments are the port, the store, and then settings as {@code name=value}. */
  public static void main(String[] arguments) throws Exception {
    var application = new ShopApplication(arguments[1]);
    Stream.of(arguments)
        .skip(2)
        .map(setting -> setting.split("=", 2))
        .forEach(setting -> application.semel.set(setting[0], setting[1]));
    System.setProperty("dw.server.applicationConnectors[0].port", arguments[0]);
    System.setProperty("dw.server.applicationConnectors[0].bindHost", "127.0.0.1");
    System.setProperty("dw.server.adminConnectors[0].port", "0");
    System.setProperty("dw.server.adminConnectors[0].bindHost", "127.0.0.1");
    application.run("server");
  }

  @Override
  public void run(Configuration configuration, Environment environment) {
    var filter =
        environment.servlets().addFilter("semel", IdempotencyFilter.builder().store(store).build());
    filter.setAsyncSupported(true);
    filter.addMappingForUrlPatterns(EnumSet.of(DispatcherType.REQUEST), false, "/filtered/*");
    var jersey = environment.jersey();
    jersey.register(
        semel
            .operators(user -> user.isUserInRole("operator"))
            .listener(new MicrometerListener(METERS))
            .build());
    jersey.register(
        new AuthDynamicFeature(
            new OAuthCredentialAuthFilter.Builder<User>()
                .setAuthenticator(
                    token ->
                        Optional.of(token.split("\\.", 3))
                            .map(parts -> new User(parts[0], parts[1])))
                .setAuthorizer((user, role, request) -> user.role().equals(role))
                .setPrefix("Bearer")
                .buildAuthFilter()));
    Stream.of(
            RolesAllowedDynamicFeature.class,
            MultiPartFeature.class,
            Decorations.BankMapper.class,
            Decorations.Filter.class,
            Decorations.Signer.class,
            Guarded.class,
            Filtered.class,
            Unguarded.class,
            Annotated.class,
            Controls.class,
            Meters.class)
        .forEach(jersey::register);
  }
}
