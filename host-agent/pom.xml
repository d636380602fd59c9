<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>duet</groupId>
    <artifactId>duet-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>host-agent</artifactId>
  <description>The jar that database hosts run</description>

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
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.2</version>
        <executions>
          <execution>
            <goals><goal>shade</goal></goals>
            <configuration>
              <outputFile>${project.build.directory}/duet-agent.jar</outputFile>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>**/module-info.class</exclude>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>META-INF/maven/**</exclude>
                    <exclude>com/google/crypto/tink/hybrid/**</exclude>
                    <exclude>com/google/crypto/tink/jwt/**</exclude>
                    <exclude>com/google/crypto/tink/signature/**</exclude>
                    <exclude>aix/**</exclude>
                    <exclude>freebsd/**</exclude>
                    <exclude>win/**</exclude>
                  </excludes>
                </filter>
              </filters>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <mainClass>duet.agent.AgentMain</mainClass>
                  <!-- JSch keeps its ed25519 support in versioned classes. -->
                  <manifestEntries><Multi-Release>true</Multi-Release></manifestEntries>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <!-- Every command that starts an agent would otherwise hash the jar again. -->
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.2.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals><goal>run</goal></goals>
            <configuration>
              <target>
                <checksum file="${project.build.directory}/duet-agent.jar" algorithm="SHA-256" fileext=".sha256" forceoverwrite="true"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
