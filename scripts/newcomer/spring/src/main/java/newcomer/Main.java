package newcomer;

import java.util.UUID;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** A Spring application that knows nothing of Semel. */
@SpringBootApplication
@RestController
public class Main {
  @PostMapping("/api/payments")
  String pay() {
    return UUID.randomUUID().toString();
  }

  public static void main(String[] arguments) {
    var environment = SpringApplication.run(Main.class, arguments).getEnvironment();
    System.out.println("listening on " + environment.getProperty("local.server.port"));
  }
}
