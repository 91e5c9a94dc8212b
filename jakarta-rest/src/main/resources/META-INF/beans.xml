<?xml version="1.0" encoding="UTF-8"?>
<!-- This file makes Quarkus look into the jar. Other CDI containers are told to leave it alone. -->
<beans xmlns="https://jakarta.ee/xml/ns/jakartaee" version="4.0" bean-discovery-mode="annotated">
  <scan>
    <exclude name="dev.semel.**"/>
  </scan>
</beans>
