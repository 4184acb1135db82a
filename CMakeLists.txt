cmake_minimum_required(VERSION 3.25)
project(Dragoman VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/Rooms.cmake)
add_subdirectory(translator)
