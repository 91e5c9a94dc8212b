package dev.semel.internal.steps;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.SocketException;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpTimeoutException;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;

class LostAnswerTest {
  static class CancellationFeeDue extends RuntimeException {}

  @Test
  void timeoutOrBrokenConnectionMayFollowTheWork() {
    assertThat(
            List.of(
                new HttpTimeoutException("request timed out"),
                new UncheckedIOException(new SocketException()),
                new IOException(new EOFException()),
                new IOException("Premature EOF"),
                new IOException("recvAddress(..) failed: Connection reset by peer"),
                new InterruptedException(),
                new CancellationException(),
                new SQLException("gone", "08006")))
        .allMatch(thrown -> LostAnswer.isBehind(thrown, true));
  }

  @Test
  void answerOfTheProviderIsNone() {
    assertThat(
            List.of(
                new CancellationFeeDue(),
                new IOException("declined"),
                new IllegalStateException("Connection reset")))
        .noneMatch(thrown -> LostAnswer.isBehind(thrown, false));
  }

  @Test
  void failureToConnectSpeaksOnlyOfItsOwnCall() {
    assertThat(List.of(new ConnectException(), new HttpConnectTimeoutException("")))
        .noneMatch(thrown -> LostAnswer.isBehind(thrown, true))
        .allMatch(thrown -> LostAnswer.isBehind(thrown, false));
  }
}
