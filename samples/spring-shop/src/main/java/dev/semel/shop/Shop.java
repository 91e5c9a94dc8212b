package dev.semel.shop;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.scheduling.annotation.EnableScheduling;

/** Starts the shop. */
@SpringBootApplication
@EnableScheduling
@io.swagger.v3.oas.annotations.OpenAPIDefinition(
    info =
        @io.swagger.v3.oas.annotations.info.Info(
            title = "Semel shop",
            version = "1",
            description =
                "Authorize as demo or other, with the password demo. Then send one order twice."
                    + " Orders that are cut off wait on [the operators' page](/actuator/semel),"
                    + " which is open to demo."),
    security = @io.swagger.v3.oas.annotations.security.SecurityRequirement(name = "basic"))
@io.swagger.v3.oas.annotations.security.SecurityScheme(
    name = "basic",
    type = io.swagger.v3.oas.annotations.enums.SecuritySchemeType.HTTP,
    scheme = "basic")
public class Shop {
  public static void main(String[] arguments) {
    SpringApplication.run(Shop.class, arguments);
  }
}
