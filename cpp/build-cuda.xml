<?xml version="1.0" encoding="UTF-8"?>
<!-- Compiles the GPU's kernels into the cuda module's classes, where there is an nvcc. Maven runs this. -->
<project default="kernels" xmlns:if="ant:if" xmlns:unless="ant:unless">
  <dirname property="here" file="${ant.file}"/>
  <property name="target" location="${classes}/dev/sarm/cuda"/>

  <macrodef name="nvcc">
    <attribute name="real"/>
    <attribute name="dtype"/>
    <sequential>
      <exec executable="nvcc" failonerror="true">
        <arg line="-fatbin -std=c++17 -O3 -DSARM_REAL=@{real} ${warnings}"/>
        <arg line="-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=[sm_90,compute_90]"/>
        <arg line="-gencode arch=compute_100,code=sm_100 -gencode arch=compute_120,code=sm_120"/>
        <arg value="-I${here}/src/main/cpp"/>
        <arg value="--output-file=${target}/@{dtype}.fatbin"/>
        <arg file="${here}/src/main/cuda/sarm/kernels.cu"/>
      </exec>
    </sequential>
  </macrodef>

  <target name="find-compiler">
    <!-- The bindings load CUDA 13's libraries, so an older nvcc is of no use. -->
    <exec executable="nvcc" outputproperty="version" failifexecutionfails="false"><arg value="--version"/></exec>
    <!-- It also needs a compiler for the host. -->
    <exec executable="nvcc" resultproperty="status" outputproperty="ignored" failifexecutionfails="false" osfamily="unix">
      <arg line="-x cu -E /dev/null"/>
    </exec>
    <condition property="usable">
      <and>
        <matches string="${version}" pattern="release (1[3-9]|[2-9]\d)\."/>
        <equals arg1="${status}" arg2="0"/>
      </and>
    </condition>
    <union id="sources">
      <fileset dir="${here}" includes="build-cuda.xml src/main/cuda/** src/main/cpp/sarm/kernels.hpp"/>
    </union>
    <condition property="current">
      <and>
        <uptodate targetfile="${target}/float32.fatbin"><srcresources refid="sources"/></uptodate>
        <uptodate targetfile="${target}/float64.fatbin"><srcresources refid="sources"/></uptodate>
      </and>
    </condition>
  </target>

  <target name="kernels" depends="find-compiler" unless="current">
    <delete quiet="true"><fileset dir="${target}" includes="*.fatbin"/></delete>
    <parallel if:set="usable">
      <nvcc real="float" dtype="float32"/>
      <nvcc real="double" dtype="float64"/>
    </parallel>
  </target>
</project>
