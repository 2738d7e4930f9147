<?xml version="1.0" encoding="UTF-8"?>
<!-- Each profile is one peer's classpath. There is no parent, so that a peer gets the versions that it asks for. -->
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.skillregistry</groupId>
  <artifactId>benchmark-peers</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
        <configuration>
          <includeScope>runtime</includeScope>
          <!-- With no logging backend, no peer is timed starting one or writing to it. -->
          <excludeGroupIds>ch.qos.logback</excludeGroupIds>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>agent-utils</id>
      <dependencies>
        <dependency>
          <groupId>org.springaicommunity</groupId>
          <artifactId>spring-ai-agent-utils</artifactId>
          <version>0.7.0</version>
        </dependency>
        <dependency>
          <groupId>org.springframework.ai</groupId>
          <artifactId>spring-ai-client-chat</artifactId>
          <version>2.0.0-M3</version>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>langchain4j</id>
      <dependencies>
        <dependency>
          <groupId>dev.langchain4j</groupId>
          <artifactId>langchain4j-skills</artifactId>
          <version>1.16.1-beta26</version>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>agentscope</id>
      <dependencies>
        <dependency>
          <groupId>io.agentscope</groupId>
          <artifactId>agentscope-core</artifactId>
          <version>2.0.0</version>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>alibaba</id>
      <dependencies>
        <dependency>
          <groupId>com.alibaba.cloud.ai</groupId>
          <artifactId>spring-ai-alibaba-graph-core</artifactId>
          <version>1.1.2.2</version>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>adk</id>
      <dependencies>
        <dependency>
          <groupId>com.google.adk</groupId>
          <artifactId>google-adk</artifactId>
          <version>1.8.0</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
