<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.semel</groupId>
    <artifactId>semel-parent</artifactId>
    <version>0.2.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>semel-sql-store</artifactId>
  <name>Semel SQL store base</name>
  <description>What Semel's SQL stores share. It has no API, and comes with the store for a database.</description>

  <properties>
    <module.name>dev.semel.sql</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.semel</groupId>
      <artifactId>semel-core</artifactId>
    </dependency>
    <dependency>
      <groupId>com.zaxxer</groupId>
      <artifactId>HikariCP</artifactId>
      <version>${hikari.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- Public repositories ask for a Javadoc jar, and the only package here is internal. -->
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <version>3.12.0</version>
        <configuration>
          <excludePackageNames>none</excludePackageNames>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
