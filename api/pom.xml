<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.sarm</groupId>
    <artifactId>sarm-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>sarm-api</artifactId>
  <description>Tensors, the backend SPI and backend lookup</description>

  <properties>
    <module.name>dev.sarm.api</module.name>
  </properties>
</project>
