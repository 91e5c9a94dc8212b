package dev.semel.rig;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A self-signed certificate for 127.0.0.1, and its key, as PEM files. */
public record Certificate(Path file, Path key) {
  public static Certificate in(Path folder) {
    var made = new Certificate(folder.resolve("cert.pem"), folder.resolve("key.pem"));
    List<String> command =
        new ArrayList<>(
            List.of(
                "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
                    .split(" ", -1)));
    command.addAll(List.of("-keyout", made.key.toString(), "-out", made.file.toString()));
    Child.run(command);
    return made;
  }

  /** The lines that make a Redis serve it, and then more. */
  public String[] forRedis(String more) {
    return new String[] {
      "tls-cert-file " + file, "tls-key-file " + key, "tls-ca-cert-file " + file, more
    };
  }
}
