<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.sarm</groupId>
    <artifactId>sarm-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>sarm-test-data</artifactId>
  <description>Golden answers and a small sample of Fashion-MNIST, each with its origin</description>

  <properties>
    <module.name>dev.sarm.data</module.name>
  </properties>
</project>
