package dev.semel.rest.internal.quarkus;

import jakarta.ws.rs.container.DynamicFeature;
import jakarta.ws.rs.container.ResourceInfo;
import jakarta.ws.rs.core.FeatureContext;
import jakarta.ws.rs.ext.Provider;

/** Adds Semel's filters to each resource method. A runtime other than Quarkus may scan it too. */
@Provider
public final class QuarkusFeature implements DynamicFeature {
  @Override
  public void configure(ResourceInfo method, FeatureContext context) {
    if (method.getClass().getName().startsWith("org.jboss.resteasy.reactive.")) {
      QuarkusFrontEnd.attach(method, context);
    }
  }
}
