# What /tf and /tf_static carry. Names, types and order of the fields fix the wire format.

geometry_msgs/TransformStamped[] transforms
