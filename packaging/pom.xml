<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>duet</groupId>
    <artifactId>duet-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>packaging</artifactId>
  <description>The tarball, the Debian package and the RPM</description>

  <properties>
    <duet.jar>${project.basedir}/../cli/target/duet.jar</duet.jar>
  </properties>

  <dependencies>
    <dependency>
      <groupId>duet</groupId>
      <artifactId>cli</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <finalName>duet-${project.version}</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution><id>default-jar</id><phase>none</phase></execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.6.4</version>
        <configuration><executable>${java.home}/bin/java</executable></configuration>
        <executions>
          <execution>
            <id>man</id>
            <phase>prepare-package</phase>
            <goals><goal>exec</goal></goals>
            <configuration>
              <arguments><argument>-jar</argument><argument>${duet.jar}</argument><argument>man</argument></arguments>
              <outputFile>${project.build.directory}/generated/duet.1</outputFile>
            </configuration>
          </execution>
          <execution>
            <id>completion</id>
            <phase>prepare-package</phase>
            <goals><goal>exec</goal></goals>
            <configuration>
              <arguments><argument>-jar</argument><argument>${duet.jar}</argument><argument>completion</argument></arguments>
              <outputFile>${project.build.directory}/generated/duet.bash</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <version>3.8.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals><goal>single</goal></goals>
            <configuration>
              <descriptors><descriptor>tarball.xml</descriptor></descriptors>
              <appendAssemblyId>false</appendAssemblyId>
              <attach>false</attach>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.vafer</groupId>
        <artifactId>jdeb</artifactId>
        <version>1.15</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals><goal>jdeb</goal></goals>
            <configuration>
              <deb>${project.build.directory}/duet_${project.version}_all.deb</deb>
              <controlDir>${project.basedir}/control</controlDir>
              <attach>false</attach>
              <dataSet>
                <data>
                  <type>archive</type>
                  <src>${project.build.directory}/${project.build.finalName}.tar.gz</src>
                  <mapper><type>perm</type><strip>1</strip><prefix>/usr/share/duet</prefix></mapper>
                </data>
                <data><type>file</type><src>duet.service</src><dst>/lib/systemd/system/duet.service</dst></data>
                <data><type>file</type><src>target/generated/duet.1</src><dst>/usr/share/man/man1/duet.1</dst></data>
                <data><type>file</type><src>target/generated/duet.bash</src><dst>/usr/share/bash-completion/completions/duet</dst></data>
                <data><type>file</type><src>../LICENSE</src><dst>/usr/share/doc/duet/copyright</dst></data>
                <data><type>link</type><linkName>/usr/bin/duet</linkName><linkTarget>../share/duet/bin/duet</linkTarget></data>
              </dataSet>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <!-- The RPM's plugin reads folders, not tarballs. -->
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.2.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals><goal>run</goal></goals>
            <configuration>
              <target>
                <delete dir="${project.build.directory}/unpacked"/>
                <untar src="${project.build.directory}/${project.build.finalName}.tar.gz" dest="${project.build.directory}/unpacked" compression="gzip"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>de.dentrassi.maven</groupId>
        <artifactId>rpm</artifactId>
        <version>1.13.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals><goal>rpm</goal></goals>
            <configuration>
              <packageName>duet</packageName>
              <summary>Disaster recovery for Greenplum-family warehouses and PostgreSQL</summary>
              <description>Duet keeps a second warehouse minutes behind the first, archives every version of every table, and promotes the standby with one command.</description>
              <group>Applications/Databases</group>
              <license>Apache-2.0</license>
              <packager>The Duet project</packager>
              <evalHostname>false</evalHostname>
              <!-- Without a source package's name, dnf takes it for one. -->
              <generateDefaultSourcePackage>true</generateDefaultSourcePackage>
              <attach>false</attach>
              <skipSigning>true</skipSigning>
              <requires>
                <!-- Only a release's default Java provides a name without a number. -->
                <require><name>(jre-17-headless or jre-21-headless or jre-25-headless)</name></require>
              </requires>
              <prerequisites>
                <prerequisite><name>coreutils</name></prerequisite>
                <prerequisite><name>shadow-utils</name></prerequisite>
              </prerequisites>
              <recommends><recommend><name>openssh-clients</name></recommend></recommends>
              <suggests>
                <suggest><name>postgresql-server</name></suggest>
                <suggest><name>openssh-server</name></suggest>
              </suggests>
              <afterInstallation><file>${project.basedir}/control/postinst</file></afterInstallation>
              <beforeRemoval><file>${project.basedir}/control/prerm</file></beforeRemoval>
              <defaultRuleset>modes</defaultRuleset>
              <rulesets>
                <ruleset>
                  <id>modes</id>
                  <rules>
                    <rule><when><type>file</type></when><mode>0644</mode></rule>
                    <rule><when><type>directory</type></when><mode>0755</mode></rule>
                    <rule><when><prefix>/usr/share/duet/bin/</prefix></when><mode>0755</mode></rule>
                  </rules>
                </ruleset>
              </rulesets>
              <entries>
                <entry><name>/usr/share/duet</name><directory>true</directory></entry>
                <entry>
                  <name>/usr/share/duet</name>
                  <collect><from>${project.build.directory}/unpacked/${project.build.finalName}</from></collect>
                </entry>
                <entry><name>/usr/lib/systemd/system/duet.service</name><file>duet.service</file></entry>
                <entry><name>/usr/share/man/man1/duet.1</name><file>target/generated/duet.1</file></entry>
                <entry><name>/usr/share/bash-completion/completions/duet</name><file>target/generated/duet.bash</file></entry>
                <entry><name>/usr/share/licenses/duet</name><directory>true</directory></entry>
                <entry><name>/usr/share/licenses/duet/LICENSE</name><file>../LICENSE</file><license>true</license></entry>
                <entry><name>/usr/bin/duet</name><linkTo>../share/duet/bin/duet</linkTo></entry>
              </entries>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <systemPropertyVariables><duet.version>${project.version}</duet.version></systemPropertyVariables>
          <!-- Each demo has a sandbox of its own, and waits for much of its time. -->
          <properties>
            <configurationParameters>
              junit.jupiter.execution.parallel.enabled = true
              junit.jupiter.execution.parallel.mode.default = concurrent
              junit.jupiter.execution.parallel.config.strategy = fixed
              junit.jupiter.execution.parallel.config.fixed.parallelism = 3
            </configurationParameters>
          </properties>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
