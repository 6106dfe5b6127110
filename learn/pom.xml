<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.sarm</groupId>
    <artifactId>sarm-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>sarm-learn</artifactId>
  <description>Layers, heads, recipes and classifiers, on any backend</description>

  <properties>
    <module.name>dev.sarm.learn</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.sarm</groupId>
      <artifactId>sarm-api</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>tools.jackson.jr</groupId>
      <artifactId>jackson-jr-objects</artifactId>
      <version>3.3.1</version>
    </dependency>
    <dependency>
      <groupId>dev.sarm</groupId>
      <artifactId>sarm-native</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.sarm</groupId>
      <artifactId>sarm-conformance</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
