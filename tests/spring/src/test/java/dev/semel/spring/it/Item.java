package dev.semel.spring.it;

import jakarta.persistence.Entity;

@Entity
public class Item {
  @jakarta.persistence.Id int id;
  int stock;
  @jakarta.persistence.Version long version;
}
