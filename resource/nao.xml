<!--
  A seated NAO in simple shapes, with its torso's frame as the world's. Offsets, ranges, masses and
  centres of mass are the V5 URDF's. Shapes, inertias, friction and motor gains are estimates.
  The floor, the bench and the sphere are sized and placed from config/scene.yaml.
-->
<mujoco model="NAO at a bench">
  <compiler angle="radian"/>
  <option timestep="0.005" integrator="implicitfast"/>
  <statistic extent="0.5" meansize="0.03"/>
  <visual>
    <headlight ambient="0.4 0.4 0.4" diffuse="0.4 0.4 0.4" specular="0 0 0"/>
  </visual>

  <default>
    <joint armature="0.003" damping="0.04" frictionloss="0.02" solimpfriction="0.99 0.99 0.001"/>
    <geom type="capsule" rgba="0.93 0.93 0.92 1" contype="0" conaffinity="0"/>
    <site rgba="0 0 0 0"/>
    <default class="trim"><geom type="sphere" rgba="0.42 0.45 0.48 1"/></default>
    <default class="solid"><geom conaffinity="1"/></default>
    <!-- The activation is the set point and the control is its speed, so one call makes a ramp. -->
    <general dyntype="integrator" biastype="affine" forcelimited="true" forcerange="-1 1"/>
    <default class="motor"><general gainprm="100" biasprm="0 -100 -1.2"/></default>
    <default class="teacher"><general gainprm="1500" biasprm="0 -1500 -30"/></default>
  </default>

  <asset>
    <texture type="skybox" builtin="flat" rgb1="0.87 0.9 0.93" rgb2="0.87 0.9 0.93" width="8"/>
  </asset>

  <worldbody>
    <site name="origin"/>
    <light type="directional" dir="-0.2 0.1 -1" diffuse="0.35 0.35 0.35" castshadow="false"/>
    <geom name="floor" type="plane" size="0 0 1" rgba="0.76 0.79 0.82 1"/>
    <geom name="bench" class="solid" type="box" size="1 1 1" rgba="0.55 0.62 0.58 1"/>

    <geom name="chest" type="ellipsoid" pos="0 0 0.055" size="0.055 0.075 0.065"/>
    <geom name="waist" class="trim" type="capsule" fromto="0 0 -0.06 0 0 0.02" size="0.042"/>
    <geom name="left shoulder" class="trim" pos="0 0.098 0.1" size="0.032"/>
    <geom name="left upper arm" fromto="0 0.098 0.1 0.01 0.125 0" size="0.023"/>
    <geom name="left forearm" fromto="0.01 0.125 0 0.09 0.125 -0.005" size="0.022"/>
    <geom name="left hand" class="trim" pos="0.12 0.125 -0.008" size="0.022"/>
    <geom name="left leg" fromto="0 0.05 -0.09 0.2 0.06 -0.095" size="0.036"/>
    <geom name="right leg" fromto="0 -0.05 -0.09 0.2 -0.06 -0.095" size="0.036"/>
    <geom name="left foot" class="trim" type="ellipsoid" pos="0.24 0.06 -0.087" size="0.015 0.035 0.043"/>
    <geom name="right foot" class="trim" type="ellipsoid" pos="0.24 -0.06 -0.087" size="0.015 0.035 0.043"/>

    <body name="neck" pos="0 0 0.1265">
      <joint name="HeadYaw" axis="0 0 1" range="-2.08567 2.08567" frictionloss="0.1"/>
      <inertial pos="0 0 -0.02742" mass="0.07842" diaginertia="7e-5 7e-5 1e-5"/>
      <geom class="trim" size="0.022"/>
      <body name="head">
        <joint name="HeadPitch" axis="0 1 0" range="-0.671952 0.514872" frictionloss="0.1"/>
        <inertial pos="-0.00112 0 0.05258" mass="0.60533" diaginertia="1e-3 8e-4 1e-3"/>
        <!-- Group 1 is hidden from the robot's own cameras. -->
        <geom group="1" type="ellipsoid" pos="0 0 0.053" size="0.058 0.064 0.052"/>
        <geom group="1" class="trim" type="cylinder" fromto="0 -0.066 0.053 0 0.066 0.053" size="0.025"/>
        <geom group="1" type="sphere" pos="0.046 0.024 0.054" size="0.0105" rgba="0.1 0.15 0.2 1"/>
        <geom group="1" type="sphere" pos="0.046 -0.024 0.054" size="0.0105" rgba="0.1 0.15 0.2 1"/>
        <camera name="front" pos="0.05871 0 0.06364" xyaxes="0 -1 0 0.020942 0 0.999781" fovy="47.6"/>
        <camera name="bottom" pos="0.05071 0 0.01774" xyaxes="0 -1 0 0.638768 0 0.769399" fovy="47.6"/>
      </body>
    </body>

    <body name="shoulder" pos="0 -0.098 0.1">
      <joint name="RShoulderPitch" axis="0 1 0" range="-2.08567 2.08567"/>
      <inertial pos="-0.00165 0.02663 0.00014" mass="0.09304" diaginertia="7e-5 2e-5 7e-5"/>
      <geom class="trim" size="0.032"/>
      <body name="upper arm">
        <joint name="RShoulderRoll" axis="0 0 1" range="-1.32645 0.314159"/>
        <inertial pos="0.02455 -0.00563 0.0033" mass="0.15777" diaginertia="9e-5 2.5e-4 2.5e-4"/>
        <geom fromto="0 0 0 0.09 -0.013 0" size="0.023"/>
        <body name="elbow" pos="0.105 -0.015 0">
          <joint name="RElbowYaw" axis="1 0 0" range="-2.08567 2.08567"/>
          <inertial pos="-0.02744 0 -0.00014" mass="0.06483" diaginertia="1e-5 3e-5 3e-5"/>
          <geom class="trim" size="0.022" contype="1"/>
          <body name="forearm">
            <joint name="RElbowRoll" axis="0 0 1" range="0.0349066 1.54462"/>
            <inertial pos="0.02556 -0.00281 0.00076" mass="0.07761" diaginertia="2e-5 4e-5 4e-5"/>
            <geom fromto="0.015 0 0 0.055 0 0" size="0.021" contype="1"/>
            <body name="hand" pos="0.05595 0 0">
              <inertial pos="0.03434 0.00088 0.00308" mass="0.18533" diaginertia="7e-5 1.4e-4 1.4e-4"/>
              <geom fromto="0 0 0 0.035 0 -0.006" size="0.018"/>
              <geom name="hand" type="sphere" pos="0.05775 0 -0.01213" size="0.022" contype="1" rgba="0.1 0.25 0.9 1"/>
              <site name="grip" pos="0.05775 0 -0.01213"/>
            </body>
          </body>
        </body>
      </body>
    </body>

    <body name="sphere" mocap="true">
      <!-- Foam: it gives about a centimetre under two newtons. -->
      <geom name="sphere" class="solid" type="sphere" size="1" rgba="0.85 0.06 0.06 1"
            priority="1" condim="1" solref="-40 -2" solimp="0.9 0.9 0.001"/>
      <geom name="stand" class="trim" type="cylinder" size="0.003 1"/>
    </body>
  </worldbody>

  <actuator>
    <general class="motor" joint="HeadYaw"/>
    <general class="motor" joint="HeadPitch"/>
    <general class="motor" joint="RShoulderPitch"/>
    <general class="motor" joint="RShoulderRoll"/>
    <general class="motor" joint="RElbowYaw"/>
    <general class="motor" joint="RElbowRoll"/>
    <!-- The teacher's grip: a damped spring on the hand, along each of the world's axes. -->
    <general class="teacher" site="grip" refsite="origin" gear="1 0 0 0 0 0"/>
    <general class="teacher" site="grip" refsite="origin" gear="0 1 0 0 0 0"/>
    <general class="teacher" site="grip" refsite="origin" gear="0 0 1 0 0 0"/>
    <!-- Its fingers also keep the hand from rolling over, or the elbow would hang into the chest. -->
    <general site="grip" refsite="origin" gear="0 0 0 1 0 0" gainprm="1.5" biasprm="0 -1.5 -0.05"/>
  </actuator>
</mujoco>
