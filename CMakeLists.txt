cmake_minimum_required(VERSION 3.25)
project(Dragoman VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Runs Maxwell, GCN and DXIL shaders on Vulkan")

option(DRAGOMAN_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})
include(GNUInstallDirs)
include(cmake/Rooms.cmake)
find_package(Vulkan REQUIRED)

add_subdirectory(translator)
add_subdirectory(layer)
if(DRAGOMAN_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
