<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.semel</groupId>
    <artifactId>semel-parent</artifactId>
    <version>0.2.0-SNAPSHOT</version>
  </parent>

  <artifactId>semel-jakarta-rest</artifactId>
  <name>Semel for Jakarta REST</name>
  <description>The front end for Jersey and Quarkus REST.</description>

  <properties>
    <module.name>dev.semel.rest</module.name>
  </properties>

  <dependencies>
    <!-- For Caller, Finding, Problem and Reply, which load no servlet type. -->
    <dependency>
      <groupId>dev.semel</groupId>
      <artifactId>semel-filter</artifactId>
    </dependency>
    <dependency>
      <groupId>jakarta.ws.rs</groupId>
      <artifactId>jakarta.ws.rs-api</artifactId>
      <version>3.1.0</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.glassfish.jersey.core</groupId>
      <artifactId>jersey-server</artifactId>
      <version>3.1.11</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.quarkus</groupId>
      <artifactId>quarkus-rest</artifactId>
      <version>${quarkus.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
