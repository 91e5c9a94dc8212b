<!-- Each unsettled run is logged, which would bury the results. -->
<configuration>
  <root level="OFF"/>
</configuration>
