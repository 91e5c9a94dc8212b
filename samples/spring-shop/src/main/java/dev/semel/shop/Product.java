package dev.semel.shop;

import jakarta.persistence.Entity;

/** Something to sell. */
@Entity
class Product {
  @jakarta.persistence.Id long id;
  String name = "";
  int stock;
  @jakarta.persistence.Version long version;
}
