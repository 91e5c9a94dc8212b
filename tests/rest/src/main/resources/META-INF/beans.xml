<!-- Makes Quarkus look into this jar. -->
<beans/>
