<?xml version="1.0"?>
<package format="3">
  <name>naoqi_bridge_msgs</name>
  <version>0.0.0</version>
  <description>The two NAOqi messages that sctrnn_ros uses, for machines without the real package.</description>
  <maintainer email="sctrnn_ros@example.org">The sctrnn_ros project</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>
  <depend>std_msgs</depend>
  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
