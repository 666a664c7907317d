cmake_minimum_required(VERSION 3.21)
project(particles CXX)

add_executable(particles main.cpp)

find_package(cs2cu REQUIRED)
cs2cu_add_kernels(kernels SOURCES particles.cs)
target_link_libraries(particles PRIVATE kernels)
