<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.sarm</groupId>
    <artifactId>sarm-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>sarm-java-impl</artifactId>
  <description>The pure-Java backend, and the driver that both CPU backends share</description>

  <properties>
    <module.name>dev.sarm.jvm</module.name>
    <javadoc.reads>--add-reads dev.sarm.jvm=jdk.incubator.vector</javadoc.reads>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.sarm</groupId>
      <artifactId>sarm-api</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.ejml</groupId>
      <artifactId>ejml-ddense</artifactId>
      <version>0.46.1</version>
    </dependency>
    <dependency>
      <groupId>com.github.wendykierp</groupId>
      <artifactId>JTransforms</artifactId>
      <version>3.2</version>
      <exclusions>
        <exclusion>
          <groupId>junit</groupId>
          <artifactId>junit</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <id>derive-double-kernels</id>
            <phase>generate-sources</phase>
            <goals><goal>run</goal></goals>
            <configuration>
              <target>
                <copy todir="${project.build.directory}/generated-sources/double" encoding="UTF-8">
                  <fileset dir="${project.build.sourceDirectory}" includes="**/Float*.java"/>
                  <regexpmapper from="^(.*)Float([^/]*)$" to="\1Double\2"/>
                  <filterchain>
                    <replacestring from="Float" to="Double"/>
                    <replacestring from="float" to="double"/>
                  </filterchain>
                </copy>
                <delete>
                  <fileset dir="${project.build.directory}/generated-sources/double">
                    <present present="srconly" targetdir="${project.build.sourceDirectory}">
                      <regexpmapper from="^(.*)Double([^/]*)$" to="\1Float\2"/>
                    </present>
                  </fileset>
                </delete>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
        <version>3.9.1</version>
        <executions>
          <execution>
            <goals><goal>add-source</goal></goals>
            <configuration>
              <sources><source>${project.build.directory}/generated-sources/double</source></sources>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <compilerArgs combine.children="append">
            <arg>--add-modules=jdk.incubator.vector</arg>
            <arg>--add-reads=dev.sarm.jvm=jdk.incubator.vector</arg>
            <arg>-Xlint:-incubating</arg>
          </compilerArgs>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
