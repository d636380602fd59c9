<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>duet</groupId>
    <artifactId>duet-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>formats</artifactId>
  <description>The ways in which rows travel, each with its dump side and its load side</description>

  <dependencies>
    <dependency>
      <groupId>duet</groupId>
      <artifactId>warehouse</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>duet</groupId>
      <artifactId>transport</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
