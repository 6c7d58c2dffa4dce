# Built by `python -m sctrnn_ros.build_messages`, never by colcon.
cmake_minimum_required(VERSION 3.21)
project(naoqi_bridge_msgs)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/HeadTouch.msg
  msg/JointAnglesWithSpeed.msg
  DEPENDENCIES std_msgs
)

# The ROS wheels name include folders of the machine that built them, which CMake refuses.
get_directory_property(imported_targets IMPORTED_TARGETS)
foreach(target IN LISTS imported_targets)
  get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
  if(folders)
    list(FILTER folders EXCLUDE REGEX "^/opt/python/")
    set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${folders}")
  endif()
endforeach()

ament_package()
