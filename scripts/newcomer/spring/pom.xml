<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-parent</artifactId>
    <version>4.2.0</version>
    <relativePath/>
  </parent>
  <groupId>newcomer</groupId>
  <artifactId>spring</artifactId>
  <version>1</version>

  <repositories>
    <repository>
      <id>packages</id>
      <url>${packages}</url>
    </repository>
  </repositories>

  <dependencies>
    {{spring-dependency}}
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-webmvc</artifactId>
    </dependency>
  </dependencies>
</project>
