# `python -m sctrnn_ros.build_messages` builds each folder here with this file. colcon never does.
cmake_minimum_required(VERSION 3.21)
project(${PACKAGE})
configure_file(package.xml.in ${PROJECT_SOURCE_DIR}/package.xml)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(trajectory_msgs REQUIRED)

file(GLOB definitions RELATIVE ${PROJECT_SOURCE_DIR} msg/* srv/* action/*)
rosidl_generate_interfaces(${PROJECT_NAME} ${definitions} DEPENDENCIES sensor_msgs trajectory_msgs)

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
