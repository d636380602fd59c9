<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>duet</groupId>
    <artifactId>duet-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>sites</artifactId>
  <description>The configuration, connections, and who the primary is</description>

  <dependencies>
    <dependency>
      <groupId>duet</groupId>
      <artifactId>backup-agent</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>duet</groupId>
      <artifactId>restore-agent</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>duet</groupId>
      <artifactId>archive</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>duet</groupId>
      <artifactId>host-agent</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.yaml</groupId>
      <artifactId>snakeyaml</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-text</artifactId>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <!-- The jar that is uploaded to the hosts. -->
      <resource>
        <directory>../host-agent/target</directory>
        <includes><include>duet-agent.jar</include><include>duet-agent.jar.sha256</include></includes>
      </resource>
    </resources>
  </build>
</project>
