<configuration>
  <include resource="org/springframework/boot/logging/logback/defaults.xml"/>
  <include resource="org/springframework/boot/logging/logback/console-appender.xml"/>
  <logger name="kafka" level="error"/>
  <logger name="org.apache.kafka" level="error"/>
  <root level="warn"><appender-ref ref="CONSOLE"/></root>
</configuration>
