package dev.semel.spring.ledger;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
public class Card {
  @Id public Integer id;
  public String digits;
}
