<?xml version="1.0"?>
<!--
  A NAO in simple shapes. The torso's frame has x forward, y left and z up, and at zero angles the
  arms point straight ahead. Offsets, limits, masses and centres of mass are those of the V5 URDF
  in ros-naoqi/nao_robot. Shapes and inertias are estimates. A hand runs from 0, closed, to 1.
-->
<robot name="NAO" version="1.1">
  <link name="torso">
    <collision><origin xyz="0 0 0.058" rpy="0 1.5708 1.5708"/><geometry><capsule radius="0.055" length="0.036"/></geometry></collision>
    <collision><origin xyz="0 0 -0.02"/><geometry><capsule radius="0.042" length="0.08"/></geometry></collision>
  </link>

  <!-- The head -->
  <joint name="HeadYaw" type="revolute">
    <parent link="torso"/><child link="neck"/><origin xyz="0 0 0.1265"/><axis xyz="0 0 1"/>
    <limit lower="-2.08567" upper="2.08567" velocity="8.26797" effort="1.547"/>
  </joint>
  <link name="neck">
    <inertial>
      <origin xyz="0 0 -0.02742"/><mass value="0.07842"/>
      <inertia ixx="7e-05" iyy="7e-05" izz="1e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><geometry><sphere radius="0.022"/></geometry></collision>
  </link>
  <joint name="HeadPitch" type="revolute">
    <parent link="neck"/><child link="head"/><axis xyz="0 1 0"/>
    <limit lower="-0.671952" upper="0.514872" velocity="7.19407" effort="1.532"/>
  </joint>
  <link name="head">
    <inertial>
      <origin xyz="-0.00112 0 0.05258"/><mass value="0.60533"/>
      <inertia ixx="0.001" iyy="0.0008" izz="0.001" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0 0 0.055" rpy="0 1.5708 1.5708"/><geometry><capsule radius="0.054" length="0.022"/></geometry></collision>
  </link>
  <joint name="CameraTop" type="fixed">
    <parent link="head"/><child link="top_camera"/><origin xyz="0.05871 0 0.06364" rpy="0 0.0209435 0"/>
  </joint>
  <link name="top_camera"/>
  <joint name="CameraTopOptics" type="fixed">
    <parent link="top_camera"/><child link="CameraTop_optical_frame"/><origin rpy="-1.5707963 0 -1.5707963"/>
  </joint>
  <link name="CameraTop_optical_frame"/>
  <joint name="CameraBottom" type="fixed">
    <parent link="head"/><child link="bottom_camera"/><origin xyz="0.05071 0 0.01774" rpy="0 0.692896 0"/>
  </joint>
  <link name="bottom_camera"/>
  <joint name="CameraBottomOptics" type="fixed">
    <parent link="bottom_camera"/><child link="CameraBottom_optical_frame"/><origin rpy="-1.5707963 0 -1.5707963"/>
  </joint>
  <link name="CameraBottom_optical_frame"/>

  <!-- The right arm -->
  <joint name="RShoulderPitch" type="revolute">
    <parent link="torso"/><child link="right_shoulder"/><origin xyz="0 -0.098 0.1"/><axis xyz="0 1 0"/>
    <limit lower="-2.08567" upper="2.08567" velocity="8.26797" effort="1.329"/>
  </joint>
  <link name="right_shoulder">
    <inertial>
      <origin xyz="-0.00165 0.02663 0.00014"/><mass value="0.09304"/>
      <inertia ixx="7e-05" iyy="2e-05" izz="7e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><geometry><sphere radius="0.032"/></geometry></collision>
  </link>
  <joint name="RShoulderRoll" type="revolute">
    <parent link="right_shoulder"/><child link="right_upper_arm"/><axis xyz="0 0 1"/>
    <limit lower="-1.32645" upper="0.314159" velocity="7.19407" effort="1.783"/>
  </joint>
  <link name="right_upper_arm">
    <inertial>
      <origin xyz="0.02455 -0.00563 0.0033"/><mass value="0.15777"/>
      <inertia ixx="9e-05" iyy="0.00025" izz="0.00025" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0.045 -0.0065 0" rpy="0 1.5708 -0.1435"/><geometry><capsule radius="0.023" length="0.09093"/></geometry></collision>
  </link>
  <joint name="RElbowYaw" type="revolute">
    <parent link="right_upper_arm"/><child link="right_elbow"/><origin xyz="0.105 -0.015 0"/><axis xyz="1 0 0"/>
    <limit lower="-2.08567" upper="2.08567" velocity="8.26797" effort="1.547"/>
  </joint>
  <link name="right_elbow">
    <inertial>
      <origin xyz="-0.02744 0 -0.00014"/><mass value="0.06483"/>
      <inertia ixx="1e-05" iyy="3e-05" izz="3e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><geometry><sphere radius="0.022"/></geometry></collision>
  </link>
  <joint name="RElbowRoll" type="revolute">
    <parent link="right_elbow"/><child link="right_forearm"/><axis xyz="0 0 1"/>
    <limit lower="0.0349066" upper="1.54462" velocity="7.19407" effort="1.532"/>
  </joint>
  <link name="right_forearm">
    <inertial>
      <origin xyz="0.02556 -0.00281 0.00076"/><mass value="0.07761"/>
      <inertia ixx="2e-05" iyy="4e-05" izz="4e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0.035 0 0" rpy="0 1.5708 0"/><geometry><capsule radius="0.021" length="0.04"/></geometry></collision>
  </link>
  <joint name="RWristYaw" type="revolute">
    <parent link="right_forearm"/><child link="right_wrist"/><origin xyz="0.05595 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-1.82387" upper="1.82387" velocity="24.6229" effort="0.4075"/>
  </joint>
  <link name="right_wrist">
    <inertial>
      <origin xyz="0.03434 0.00088 0.00308"/><mass value="0.18533"/>
      <inertia ixx="7e-05" iyy="0.00014" izz="0.00014" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0.0175 0 -0.003" rpy="0 1.7406 0"/><geometry><capsule radius="0.018" length="0.03551"/></geometry></collision>
  </link>
  <joint name="RPalm" type="fixed">
    <parent link="right_wrist"/><child link="right_hand"/><origin xyz="0.05775 0 -0.01213"/>
  </joint>
  <link name="right_hand">
    <collision><geometry><sphere radius="0.022"/></geometry></collision>
  </link>
  <joint name="RHand" type="revolute">
    <parent link="right_hand"/><child link="right_fingers"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="1" velocity="8.33" effort="0.292"/>
  </joint>
  <link name="right_fingers">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.001"/>
      <inertia ixx="1e-07" iyy="1e-07" izz="1e-07" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>

  <!-- The left arm -->
  <joint name="LShoulderPitch" type="revolute">
    <parent link="torso"/><child link="left_shoulder"/><origin xyz="0 0.098 0.1"/><axis xyz="0 1 0"/>
    <limit lower="-2.08567" upper="2.08567" velocity="8.26797" effort="1.329"/>
  </joint>
  <link name="left_shoulder">
    <inertial>
      <origin xyz="-0.00165 -0.02663 0.00014"/><mass value="0.09304"/>
      <inertia ixx="7e-05" iyy="2e-05" izz="7e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><geometry><sphere radius="0.032"/></geometry></collision>
  </link>
  <joint name="LShoulderRoll" type="revolute">
    <parent link="left_shoulder"/><child link="left_upper_arm"/><axis xyz="0 0 1"/>
    <limit lower="-0.314159" upper="1.32645" velocity="7.19407" effort="1.783"/>
  </joint>
  <link name="left_upper_arm">
    <inertial>
      <origin xyz="0.02455 0.00563 0.0033"/><mass value="0.15777"/>
      <inertia ixx="9e-05" iyy="0.00025" izz="0.00025" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0.045 0.0065 0" rpy="0 1.5708 0.1435"/><geometry><capsule radius="0.023" length="0.09093"/></geometry></collision>
  </link>
  <joint name="LElbowYaw" type="revolute">
    <parent link="left_upper_arm"/><child link="left_elbow"/><origin xyz="0.105 0.015 0"/><axis xyz="1 0 0"/>
    <limit lower="-2.08567" upper="2.08567" velocity="8.26797" effort="1.547"/>
  </joint>
  <link name="left_elbow">
    <inertial>
      <origin xyz="-0.02744 0 -0.00014"/><mass value="0.06483"/>
      <inertia ixx="1e-05" iyy="3e-05" izz="3e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><geometry><sphere radius="0.022"/></geometry></collision>
  </link>
  <joint name="LElbowRoll" type="revolute">
    <parent link="left_elbow"/><child link="left_forearm"/><axis xyz="0 0 1"/>
    <limit lower="-1.54462" upper="-0.0349066" velocity="7.19407" effort="1.532"/>
  </joint>
  <link name="left_forearm">
    <inertial>
      <origin xyz="0.02556 0.00281 0.00076"/><mass value="0.07761"/>
      <inertia ixx="2e-05" iyy="4e-05" izz="4e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0.035 0 0" rpy="0 1.5708 0"/><geometry><capsule radius="0.021" length="0.04"/></geometry></collision>
  </link>
  <joint name="LWristYaw" type="revolute">
    <parent link="left_forearm"/><child link="left_wrist"/><origin xyz="0.05595 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-1.82387" upper="1.82387" velocity="24.6229" effort="0.4075"/>
  </joint>
  <link name="left_wrist">
    <inertial>
      <origin xyz="0.03434 -0.00088 0.00308"/><mass value="0.18533"/>
      <inertia ixx="7e-05" iyy="0.00014" izz="0.00014" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0.0175 0 -0.003" rpy="0 1.7406 0"/><geometry><capsule radius="0.018" length="0.03551"/></geometry></collision>
  </link>
  <joint name="LPalm" type="fixed">
    <parent link="left_wrist"/><child link="left_hand"/><origin xyz="0.05775 0 -0.01213"/>
  </joint>
  <link name="left_hand">
    <collision><geometry><sphere radius="0.022"/></geometry></collision>
  </link>
  <joint name="LHand" type="revolute">
    <parent link="left_hand"/><child link="left_fingers"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="1" velocity="8.33" effort="0.292"/>
  </joint>
  <link name="left_fingers">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.001"/>
      <inertia ixx="1e-07" iyy="1e-07" izz="1e-07" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>

  <!-- The right leg, which is never commanded but may be in an arm's way -->
  <joint name="RHipYawPitch" type="revolute">
    <parent link="torso"/><child link="right_pelvis"/><origin xyz="0 -0.05 -0.085"/><axis xyz="0 0.707107 0.707107"/>
    <limit lower="-1.14529" upper="0.740718" velocity="4.16174" effort="3.348"/>
  </joint>
  <link name="right_pelvis"/>
  <joint name="RHipRoll" type="revolute">
    <parent link="right_pelvis"/><child link="right_hip"/><axis xyz="1 0 0"/>
    <limit lower="-0.79046" upper="0.379435" velocity="4.16174" effort="3.348"/>
  </joint>
  <link name="right_hip"/>
  <joint name="RHipPitch" type="revolute">
    <parent link="right_hip"/><child link="right_thigh"/><axis xyz="0 1 0"/>
    <limit lower="-1.53589" upper="0.48398" velocity="6.40239" effort="3.023"/>
  </joint>
  <link name="right_thigh">
    <collision><origin xyz="0 0 -0.05"/><geometry><capsule radius="0.036" length="0.1"/></geometry></collision>
  </link>
  <joint name="RKneePitch" type="revolute">
    <parent link="right_thigh"/><child link="right_shin"/><origin xyz="0 0 -0.1"/><axis xyz="0 1 0"/>
    <limit lower="-0.0923279" upper="2.11255" velocity="6.40239" effort="3.023"/>
  </joint>
  <link name="right_shin">
    <collision><origin xyz="0 0 -0.05145"/><geometry><capsule radius="0.034" length="0.1029"/></geometry></collision>
    <collision><origin xyz="0.009 0 -0.135" rpy="0 1.5708 0"/><geometry><capsule radius="0.022" length="0.042"/></geometry></collision>
  </link>

  <!-- The left leg, which is never commanded but may be in an arm's way -->
  <joint name="LHipYawPitch" type="revolute">
    <parent link="torso"/><child link="left_pelvis"/><origin xyz="0 0.05 -0.085"/><axis xyz="0 0.707107 -0.707107"/>
    <limit lower="-1.14529" upper="0.740718" velocity="4.16174" effort="3.348"/>
  </joint>
  <link name="left_pelvis"/>
  <joint name="LHipRoll" type="revolute">
    <parent link="left_pelvis"/><child link="left_hip"/><axis xyz="1 0 0"/>
    <limit lower="-0.379435" upper="0.79046" velocity="4.16174" effort="3.348"/>
  </joint>
  <link name="left_hip"/>
  <joint name="LHipPitch" type="revolute">
    <parent link="left_hip"/><child link="left_thigh"/><axis xyz="0 1 0"/>
    <limit lower="-1.53589" upper="0.48398" velocity="6.40239" effort="3.023"/>
  </joint>
  <link name="left_thigh">
    <collision><origin xyz="0 0 -0.05"/><geometry><capsule radius="0.036" length="0.1"/></geometry></collision>
  </link>
  <joint name="LKneePitch" type="revolute">
    <parent link="left_thigh"/><child link="left_shin"/><origin xyz="0 0 -0.1"/><axis xyz="0 1 0"/>
    <limit lower="-0.0923279" upper="2.11255" velocity="6.40239" effort="3.023"/>
  </joint>
  <link name="left_shin">
    <collision><origin xyz="0 0 -0.05145"/><geometry><capsule radius="0.034" length="0.1029"/></geometry></collision>
    <collision><origin xyz="0.009 0 -0.135" rpy="0 1.5708 0"/><geometry><capsule radius="0.022" length="0.042"/></geometry></collision>
  </link>
</robot>
