<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.sarm</groupId>
    <artifactId>sarm-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>sarm-conformance</artifactId>
  <description>The suite that every backend passes</description>

  <properties>
    <module.name>dev.sarm.conformance</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.sarm</groupId>
      <artifactId>sarm-test-data</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.sarm</groupId>
      <artifactId>sarm-api</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>compile</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>compile</scope>
    </dependency>
    <dependency>
      <groupId>dev.sarm</groupId>
      <artifactId>sarm-native</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>without-vector-api</id>
            <goals><goal>test</goal></goals>
            <configuration>
              <argLine>--enable-native-access=ALL-UNNAMED</argLine>
              <includes><include>**/JavaConformanceTest.java</include></includes>
              <reportNameSuffix>plain</reportNameSuffix>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- The Java kernels at the widths of NEON and AVX2, on a processor that has at least 256 bits. -->
      <id>widths</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <executions>
              <execution>
                <id>vectors-of-128-bits</id>
                <goals><goal>test</goal></goals>
                <configuration>
                  <argLine>--add-modules jdk.incubator.vector -Xmx1g -XX:MaxVectorSize=16 -Dsarm.bits=128</argLine>
                  <includes><include>**/JavaConformanceTest.java</include></includes>
                  <reportNameSuffix>128</reportNameSuffix>
                </configuration>
              </execution>
              <execution>
                <id>vectors-of-256-bits</id>
                <goals><goal>test</goal></goals>
                <configuration>
                  <argLine>--add-modules jdk.incubator.vector -Xmx1g -XX:MaxVectorSize=32 -Dsarm.bits=256</argLine>
                  <includes><include>**/JavaConformanceTest.java</include></includes>
                  <reportNameSuffix>256</reportNameSuffix>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
