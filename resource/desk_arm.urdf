<?xml version="1.0"?>
<!--
  A desk arm with a parallel gripper, made up for the embedded simulator. It stands on the plane
  z = 0. At zero angles it points along x, and a positive angle lowers it.
-->
<robot name="desk_arm" version="1.1">
  <link name="base">
    <collision><origin xyz="0 0 0.025"/><geometry><cylinder radius="0.055" length="0.05"/></geometry></collision>
  </link>
  <joint name="shoulder_pan" type="revolute">
    <parent link="base"/><child link="turret"/><origin xyz="0 0 0.05"/><axis xyz="0 0 1"/>
    <limit lower="-2.6" upper="2.6" velocity="2" effort="12"/>
  </joint>
  <link name="turret">
    <inertial>
      <origin xyz="0 0 0.05"/><mass value="0.5"/>
      <inertia ixx="0.0006" iyy="0.0006" izz="0.0006" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0 0 0.03"/><geometry><cylinder radius="0.034" length="0.06"/></geometry></collision>
    <collision><origin xyz="0 0 0.08" rpy="1.5708 0 0"/><geometry><cylinder radius="0.036" length="0.076"/></geometry></collision>
  </link>
  <joint name="shoulder_lift" type="revolute">
    <parent link="turret"/><child link="upper_arm"/><origin xyz="0 0 0.08"/><axis xyz="0 1 0"/>
    <limit lower="-2.4" upper="0.2" velocity="2" effort="12"/>
  </joint>
  <link name="upper_arm">
    <inertial>
      <origin xyz="0.11 0 0"/><mass value="0.4"/>
      <inertia ixx="0.002" iyy="0.002" izz="0.002" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0.11 0 0" rpy="0 1.5708 0"/><geometry><capsule radius="0.022" length="0.2"/></geometry></collision>
    <collision><origin xyz="0.22 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.029" length="0.06"/></geometry></collision>
  </link>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/><child link="forearm"/><origin xyz="0.22 0 0"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="2.5" velocity="2" effort="8"/>
  </joint>
  <link name="forearm">
    <inertial>
      <origin xyz="0.11 0 0"/><mass value="0.3"/>
      <inertia ixx="0.0015" iyy="0.0015" izz="0.0015" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0.11 0 0" rpy="0 1.5708 0"/><geometry><capsule radius="0.018" length="0.2"/></geometry></collision>
    <collision><origin xyz="0.22 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.023" length="0.05"/></geometry></collision>
  </link>
  <joint name="wrist_pitch" type="revolute">
    <parent link="forearm"/><child link="wrist"/><origin xyz="0.22 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-1.8" upper="1.8" velocity="2.5" effort="4"/>
  </joint>
  <link name="wrist">
    <inertial>
      <origin xyz="0.03 0 0"/><mass value="0.1"/>
      <inertia ixx="5e-05" iyy="5e-05" izz="5e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0.03 0 0" rpy="0 1.5708 0"/><geometry><capsule radius="0.016" length="0.03"/></geometry></collision>
  </link>
  <joint name="wrist_roll" type="continuous">
    <parent link="wrist"/><child link="palm"/><origin xyz="0.05 0 0"/><axis xyz="1 0 0"/>
    <limit velocity="3" effort="2"/>
  </joint>
  <link name="palm">
    <inertial>
      <origin xyz="0.012 0 0"/><mass value="0.12"/>
      <inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0.012 0 0"/><geometry><box size="0.024 0.1 0.032"/></geometry></collision>
  </link>
  <joint name="finger" type="prismatic">
    <parent link="palm"/><child link="left_finger"/><origin xyz="0.024 0 0"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.035" velocity="0.1" effort="20"/>
  </joint>
  <link name="left_finger">
    <inertial>
      <origin xyz="0.025 0.004 0"/><mass value="0.03"/>
      <inertia ixx="1e-05" iyy="1e-05" izz="1e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0.025 0.004 0"/><geometry><box size="0.05 0.008 0.022"/></geometry></collision>
  </link>
  <joint name="other_finger" type="prismatic">
    <parent link="palm"/><child link="right_finger"/><origin xyz="0.024 0 0"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.035" velocity="0.1" effort="20"/><mimic joint="finger"/>
  </joint>
  <link name="right_finger">
    <inertial>
      <origin xyz="0.025 -0.004 0"/><mass value="0.03"/>
      <inertia ixx="1e-05" iyy="1e-05" izz="1e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0.025 -0.004 0"/><geometry><box size="0.05 0.008 0.022"/></geometry></collision>
  </link>
  <joint name="grip" type="fixed">
    <parent link="palm"/><child link="grip"/><origin xyz="0.065 0 0"/>
  </joint>
  <link name="grip"/>
</robot>
