cmake_minimum_required(VERSION 3.16)
project(consumer CXX)

find_package(tenon 0.1 REQUIRED)
add_executable(consumer main.cpp graph.cpp)
target_link_libraries(consumer tenon::tenon)
add_custom_command(TARGET consumer POST_BUILD COMMAND tenon::program --version)
