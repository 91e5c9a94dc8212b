<?xml version="1.0" encoding="UTF-8"?>
<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0" metadata-complete="true">
  <request-character-encoding>UTF-8</request-character-encoding>

  <filter>
    <filter-name>semel</filter-name>
    <filter-class>dev.semel.servlet.IdempotencyFilter</filter-class>
    <async-supported>true</async-supported>
    <init-param><param-name>store</param-name><param-value>${SEMEL_STORE}</param-value></init-param>
    <init-param><param-name>missing-key</param-name><param-value>reject</param-value></init-param>

    <!-- The form carries its key in a hidden field. -->
    <init-param><param-name>routes.checkout.paths</param-name><param-value>/checkout</param-value></init-param>
    <init-param><param-name>routes.checkout.key-fields</param-name><param-value>order</param-value></init-param>
    <init-param><param-name>routes.checkout.scope</param-name><param-value>caller</param-value></init-param>

    <!-- This sender names each delivery in a header. -->
    <init-param><param-name>routes.deliveries.paths</param-name><param-value>/webhooks/deliveries</param-value></init-param>
    <init-param><param-name>routes.deliveries.header</param-name><param-value>X-Delivery-Id</param-value></init-param>
    <init-param><param-name>routes.deliveries.key-space</param-name><param-value>deliveries</param-value></init-param>
    <init-param><param-name>routes.deliveries.scope</param-name><param-value>global</param-value></init-param>
    <init-param><param-name>routes.deliveries.compare</param-name><param-value>key</param-value></init-param>
    <init-param><param-name>routes.deliveries.retention</param-name><param-value>7d</param-value></init-param>
    <init-param><param-name>routes.deliveries.retryable-statuses</param-name><param-value>4xx,5xx</param-value></init-param>
    <init-param><param-name>routes.deliveries.unknown-outcome</param-name><param-value>rerun</param-value></init-param>

    <!-- This one has the event's id in the body. -->
    <init-param><param-name>routes.events.paths</param-name><param-value>/webhooks/events</param-value></init-param>
    <init-param><param-name>routes.events.key-fields</param-name><param-value>/id</param-value></init-param>
    <init-param><param-name>routes.events.scope</param-name><param-value>global</param-value></init-param>
    <init-param><param-name>routes.events.compare</param-name><param-value>key</param-value></init-param>
    <init-param><param-name>routes.events.retention</param-name><param-value>7d</param-value></init-param>
    <init-param><param-name>routes.events.retryable-statuses</param-name><param-value>4xx,5xx</param-value></init-param>
    <init-param><param-name>routes.events.unknown-outcome</param-name><param-value>rerun</param-value></init-param>
  </filter>
  <filter-mapping>
    <filter-name>semel</filter-name>
    <url-pattern>/*</url-pattern>
  </filter-mapping>

  <listener>
    <listener-class>dev.semel.war.Orders</listener-class>
  </listener>

  <servlet>
    <servlet-name>checkout</servlet-name>
    <servlet-class>dev.semel.war.CheckoutServlet</servlet-class>
  </servlet>
  <servlet-mapping>
    <servlet-name>checkout</servlet-name>
    <url-pattern>/checkout</url-pattern>
    <url-pattern>/confirmation</url-pattern>
  </servlet-mapping>

  <servlet>
    <servlet-name>webhooks</servlet-name>
    <servlet-class>org.glassfish.jersey.servlet.ServletContainer</servlet-class>
    <init-param><param-name>jersey.config.server.provider.classnames</param-name><param-value>dev.semel.war.Webhooks</param-value></init-param>
    <init-param><param-name>jersey.config.server.wadl.disableWadl</param-name><param-value>true</param-value></init-param>
  </servlet>
  <servlet-mapping>
    <servlet-name>webhooks</servlet-name>
    <url-pattern>/webhooks/*</url-pattern>
  </servlet-mapping>

  <session-config>
    <tracking-mode>COOKIE</tracking-mode>
  </session-config>
</web-app>
