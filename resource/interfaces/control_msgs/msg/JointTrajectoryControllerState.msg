# As it is from Jazzy on. Names, types and order of the fields fix the wire format.

std_msgs/Header header
string[] joint_names
trajectory_msgs/JointTrajectoryPoint reference  # the set point
trajectory_msgs/JointTrajectoryPoint feedback   # what the controller measures
trajectory_msgs/JointTrajectoryPoint error
trajectory_msgs/JointTrajectoryPoint output
string[] multi_dof_joint_names
trajectory_msgs/MultiDOFJointTrajectoryPoint multi_dof_reference
trajectory_msgs/MultiDOFJointTrajectoryPoint multi_dof_feedback
trajectory_msgs/MultiDOFJointTrajectoryPoint multi_dof_error
trajectory_msgs/MultiDOFJointTrajectoryPoint multi_dof_output
float64 speed_scaling_factor
