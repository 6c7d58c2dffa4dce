<?xml version="1.0"?>
<!-- A made-up arm with each kind of joint, and no shapes. -->
<robot name="plain">
  <link name="link_0"/>
  <joint name="shoulder_pan" type="revolute">
    <parent link="link_0"/><child link="link_1"/><origin xyz="0.2 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-3" upper="3" velocity="2" effort="10"/>
  </joint>
  <link name="link_1"/>
  <joint name="shoulder_lift" type="revolute">
    <parent link="link_1"/><child link="link_2"/><origin xyz="0.2 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-2.4" upper="0.2" velocity="2" effort="10"/>
  </joint>
  <link name="link_2"/>
  <joint name="elbow" type="revolute">
    <parent link="link_2"/><child link="link_3"/><origin xyz="0.2 0 0"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="2.5" velocity="2" effort="10"/>
  </joint>
  <link name="link_3"/>
  <joint name="roll" type="continuous">
    <parent link="link_3"/><child link="link_4"/><origin xyz="0.2 0 0"/><axis xyz="1 0 0"/>
    <limit velocity="2" effort="10"/>
  </joint>
  <link name="link_4"/>
  <joint name="slide" type="prismatic">
    <parent link="link_4"/><child link="link_5"/><origin xyz="0.2 0 0"/><axis xyz="1 0 0"/>
    <limit lower="0" upper="1" velocity="0.5" effort="10"/>
  </joint>
  <link name="link_5"/>
  <joint name="finger" type="prismatic">
    <parent link="link_5"/><child link="link_6"/><origin xyz="0.2 0 0"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.035" velocity="0.1" effort="10"/>
  </joint>
  <link name="link_6"/>
</robot>
