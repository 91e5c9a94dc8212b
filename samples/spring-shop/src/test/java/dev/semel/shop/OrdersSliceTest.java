package dev.semel.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.eq;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;

import dev.semel.Decision;
import dev.semel.spring.test.AutoConfigureSemel;
import dev.semel.spring.test.SemelTester;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Import;
import org.springframework.http.HttpHeaders;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.request.MockMvcRequestBuilders;

/** How a shop's own test of one controller looks. */
@org.springframework.boot.test.autoconfigure.web.servlet.WebMvcTest(Orders.class)
@AutoConfigureSemel
@Import(Security.class)
class OrdersSliceTest {
  @Autowired MockMvc mvc;
  @Autowired SemelTester semel;
  @MockitoBean Checkout checkout;
  @MockitoBean Sales sales;

  private int order() throws Exception {
    HttpHeaders headers = new HttpHeaders();
    headers.setBasicAuth("demo", "demo");
    headers.set("Idempotency-Key", "1");
    return mvc.perform(
            MockMvcRequestBuilders.post("/orders")
                .headers(headers)
                .contentType("application/json")
                .content("{\"productId\":1,\"quantity\":2}"))
        .andReturn()
        .getResponse()
        .getStatus();
  }

  @Test
  void sellsOnceForEachKey() throws Exception {
    semel.forceNext(Decision.IN_PROGRESS);
    assertThat(List.of(order(), order(), order())).containsExactly(409, 201, 201);
    semel.clear();
    order();

    verify(checkout, times(2)).place(any(), eq(new Checkout.Order("demo", 1, 2)), any());
  }
}
