package dev.semel.spring.ledger;

import com.fasterxml.jackson.annotation.JsonIgnore;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.OneToMany;
import jakarta.persistence.Version;
import java.util.ArrayList;
import java.util.List;
import org.hibernate.annotations.TenantId;

@Entity
public class Account {
  @Id public Integer id;
  public String iban;
  public int balance;
  @Version public Long version;
  @TenantId public String tenant;

  @JsonIgnore
  @OneToMany(cascade = CascadeType.ALL)
  @JoinColumn(name = "account")
  public List<Card> cards = new ArrayList<>();

  public static Account of(int id, String iban) {
    var account = new Account();
    account.id = id;
    account.iban = iban;
    return account;
  }
}
