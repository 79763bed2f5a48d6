<?xml version="1.0" encoding="UTF-8"?>
<!-- Nothing is built from this file. It names LanguageTool, so that Maven can fetch its jars. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>nivaradi</groupId>
  <artifactId>peer</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>org.languagetool</groupId>
      <artifactId>language-en</artifactId>
      <version>6.8</version>
    </dependency>
  </dependencies>
</project>
