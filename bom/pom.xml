<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, whose managed versions would reach whoever imports this. -->
  <groupId>dev.semel</groupId>
  <artifactId>semel-bom</artifactId>
  <version>0.2.0-SNAPSHOT</version>
  <packaging>pom</packaging>

  <name>Semel BOM</name>
  <description>One version for all of Semel's artifacts.</description>
  <url>https://semel.dev</url>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <developers>
    <developer>
      <name>The Semel project</name>
    </developer>
  </developers>

  <scm>
    <connection>scm:git:https://semel.dev/semel.git</connection>
    <url>https://semel.dev/semel</url>
  </scm>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.semel</groupId>
        <artifactId>semel-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.semel</groupId>
        <artifactId>semel-filter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.semel</groupId>
        <artifactId>semel-memory-store</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.semel</groupId>
        <artifactId>semel-redis-store</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.semel</groupId>
        <artifactId>semel-sql-store</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.semel</groupId>
        <artifactId>semel-postgres-store</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.semel</groupId>
        <artifactId>semel-mysql-store</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.semel</groupId>
        <artifactId>semel-concurrency</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.semel</groupId>
        <artifactId>semel-spring-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.semel</groupId>
        <artifactId>semel-spring-jdbc</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.semel</groupId>
        <artifactId>semel-spring-webmvc</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.semel</groupId>
        <artifactId>semel-spring-webflux</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.semel</groupId>
        <artifactId>semel-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.semel</groupId>
        <artifactId>semel-jakarta-rest</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.semel</groupId>
        <artifactId>semel-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-deploy-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
