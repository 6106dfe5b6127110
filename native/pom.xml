<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.sarm</groupId>
    <artifactId>sarm-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>sarm-native</artifactId>
  <description>The native backend: OpenBLAS, FFTW and C++ kernels</description>

  <properties>
    <module.name>dev.sarm.jni</module.name>
    <openblas.version>0.3.31-${javacpp.version}</openblas.version>
    <fftw.version>3.3.10-${javacpp.version}</fftw.version>
    <javacpp.platform>linux-x86_64</javacpp.platform>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.sarm</groupId>
      <artifactId>sarm-java-impl</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>javacpp</artifactId>
      <version>${javacpp.version}</version>
    </dependency>
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>javacpp</artifactId>
      <version>${javacpp.version}</version>
      <classifier>${javacpp.platform}</classifier>
    </dependency>
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>openblas</artifactId>
      <version>${openblas.version}</version>
    </dependency>
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>openblas</artifactId>
      <version>${openblas.version}</version>
      <classifier>${javacpp.platform}</classifier>
    </dependency>
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>fftw</artifactId>
      <version>${fftw.version}</version>
    </dependency>
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>fftw</artifactId>
      <version>${fftw.version}</version>
      <classifier>${javacpp.platform}</classifier>
    </dependency>
    <dependency>
      <!-- A program that depends on this module alone can ask for the cuda backend too. -->
      <groupId>dev.sarm</groupId>
      <artifactId>sarm-cuda</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <id>compile-kernels</id>
            <phase>process-classes</phase>
            <goals><goal>run</goal></goals>
            <configuration>
              <target>
                <property name="classpath" refid="maven.compile.classpath"/>
                <ant antfile="${project.basedir}/../cpp/build.xml">
                  <property name="classes" value="${project.build.outputDirectory}"/>
                  <property name="bindings" value="${project.build.sourceDirectory}/dev/sarm/jni/CppKernels.java"/>
                  <property name="warnings" value="${cpp.warnings}"/>
                </ant>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>linux-arm64</id>
      <activation><os><name>linux</name><arch>aarch64</arch></os></activation>
      <properties><javacpp.platform>linux-arm64</javacpp.platform></properties>
    </profile>
    <profile>
      <id>macosx-x86_64</id>
      <activation><os><family>mac</family><arch>x86_64</arch></os></activation>
      <properties><javacpp.platform>macosx-x86_64</javacpp.platform></properties>
    </profile>
    <profile>
      <id>macosx-arm64</id>
      <activation><os><family>mac</family><arch>aarch64</arch></os></activation>
      <properties><javacpp.platform>macosx-arm64</javacpp.platform></properties>
    </profile>
  </profiles>
</project>
