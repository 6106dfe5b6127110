<?xml version="1.0" encoding="UTF-8"?>
<!-- Compiles the kernels and their JNI code into the native module's classes. Maven runs this. -->
<project default="kernels" xmlns:if="ant:if" xmlns:unless="ant:unless">
  <dirname property="here" file="${ant.file}"/>
  <property name="marker" location="${classes}/dev/sarm/jni/kernels-built"/>
  <property environment="env"/>

  <target name="find-compiler">
    <condition property="compiler" value="${env.CXX}"><isset property="env.CXX"/></condition>
    <condition property="compiler" value="g++"><available file="g++" filepath="${env.PATH}"/></condition>
    <condition property="compiler" value="clang++"><available file="clang++" filepath="${env.PATH}"/></condition>
    <exec if:set="compiler" executable="${compiler}" osfamily="unix" resultproperty="status" outputproperty="ignored"
          failifexecutionfails="false">
      <arg line="-std=c++17 -x c++ -fsyntax-only /dev/null"/>
    </exec>
    <condition property="usable"><equals arg1="${status}" arg2="0"/></condition>
    <uptodate property="current" targetfile="${marker}">
      <srcresources>
        <fileset dir="${here}" includes="build.xml src/main/cpp/**"/>
        <file file="${bindings}"/>
      </srcresources>
    </uptodate>
  </target>

  <target name="kernels" depends="find-compiler" unless="current">
    <delete file="${marker}" quiet="true"/>
    <echo unless:set="usable" level="error"
          message="No C++ compiler (g++, clang++ or $CXX) was found: building the java backend only."/>
    <java if:set="usable" classname="org.bytedeco.javacpp.tools.Builder" classpath="${classpath}" fork="true"
          dir="${classes}/.." outputproperty="log" resultproperty="built">
      <arg value="-Dplatform.compiler=${compiler}"/>
      <arg value="-Dplatform.includepath=${here}/src/main/cpp"/>
      <!-- Contraction gives fused multiply-adds; nothing here lets the compiler reorder sums. -->
      <arg value="-Dplatform.compiler.default=-std=c++17 -O3 -fopenmp-simd -ffp-contract=fast -fno-math-errno ${warnings}"/>
      <arg value="dev.sarm.jni.CppKernels"/>
      <arg value="dev.sarm.jni.CppSearch"/>
    </java>
    <condition property="succeeded"><equals arg1="${built}" arg2="0"/></condition>
    <fail if="usable" message="${log}" unless="succeeded"/>
    <!-- The marker names the platform, for the message of a jar that is run on another. -->
    <pathconvert if:set="usable" property="platform">
      <dirset dir="${classes}/dev/sarm/jni" includes="*-*"/>
      <flattenmapper/>
    </pathconvert>
    <echo if:set="usable" file="${marker}" message="${platform}"/>
  </target>
</project>
