<?xml version="1.0" encoding="UTF-8"?>
<!-- Weka, which the tests and the benchmark run as an oracle. It is GPL, and is never shipped. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>weekwise.tests</groupId>
  <artifactId>weka</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>nz.ac.waikato.cms.weka</groupId>
      <artifactId>weka-stable</artifactId>
      <version>3.8.7</version>
    </dependency>
  </dependencies>
</project>
