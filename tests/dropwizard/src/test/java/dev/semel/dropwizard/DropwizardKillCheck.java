package dev.semel.dropwizard;

import dev.semel.resttests.KillContract;
import dev.semel.resttests.Launcher;

class DropwizardKillCheck extends KillContract {
  @Override
  protected Launcher launcher() {
    return ShopApplication.LAUNCHER;
  }
}
