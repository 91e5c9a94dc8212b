package dev.semel.shop;

import dev.semel.concurrency.IfMatch;
import dev.semel.concurrency.Versioned;
import dev.semel.spring.Idempotent;
import dev.semel.spring.VersionedEntities;
import io.swagger.v3.oas.annotations.Operation;
import jakarta.persistence.EntityManager;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.PositiveOrZero;
import jakarta.validation.constraints.Size;
import org.springframework.http.ResponseEntity;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** An edit must name the version that it was made from. */
@RestController
class Products {
  record Fields(@NotBlank @Size(max = 200) String name, @NotNull @PositiveOrZero Integer stock) {}

  private final EntityManager entities;

  Products(EntityManager entities) {
    this.entities = entities;
  }

  @Operation(summary = "Read a product, with its version as the ETag")
  @GetMapping("/products/{id}")
  ResponseEntity<Fields> read(@PathVariable long id) {
    Product product = entities.find(Product.class, id);
    return product == null
        ? ResponseEntity.notFound().build()
        : answer(product, IfMatch.etag(product.version));
  }

  @Operation(summary = "Replace a product, if it still has the version in If-Match")
  @Idempotent
  @Transactional
  @PutMapping("/products/{id}")
  ResponseEntity<Fields> edit(
      @PathVariable long id, IfMatch condition, @Valid @RequestBody Fields fields) {
    Versioned<Product> saved =
        VersionedEntities.update(
            entities,
            Product.class,
            id,
            condition,
            product -> {
              product.name = fields.name();
              product.stock = fields.stock();
            });
    return answer(saved.value(), saved.etag());
  }

  private static ResponseEntity<Fields> answer(Product product, String etag) {
    return ResponseEntity.ok().eTag(etag).body(new Fields(product.name, product.stock));
  }
}
