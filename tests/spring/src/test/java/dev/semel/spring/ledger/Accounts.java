package dev.semel.spring.ledger;

import org.springframework.data.jpa.repository.JpaRepository;

public interface Accounts extends JpaRepository<Account, Integer> {
  Account findByIban(String iban);
}
