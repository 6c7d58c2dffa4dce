<?xml version="1.0"?>
<robot name="NAO">
  <webots>
    <!-- The bridge publishes the images, on naoqi_driver2's topics. -->
    <device reference="CameraTop" type="Camera"><ros><enabled>false</enabled></ros></device>
    <device reference="CameraBottom" type="Camera"><ros><enabled>false</enabled></ros></device>
    <plugin type="sctrnn_ros.nodes.webots_plugin.WebotsPlugin"/>
  </webots>
</robot>
