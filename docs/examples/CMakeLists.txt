# These build with Dragoman, and also alone against an installed one:
#     cmake -S docs/examples -B examples && cmake --build examples
cmake_minimum_required(VERSION 3.25)
project(DragomanExamples LANGUAGES C CXX)

if(NOT TARGET Dragoman::dragoman)
    find_package(Dragoman REQUIRED)
endif()
find_package(Vulkan REQUIRED)

foreach(name IN ITEMS library direct3d)
    add_executable(example_${name} compute/${name}.c compute/compute.c)
    target_link_libraries(example_${name} PRIVATE Dragoman::dragoman Vulkan::Vulkan)
endforeach()

add_executable(example_emulator compute/emulator.c compute/compute.c)
target_link_libraries(example_emulator PRIVATE Dragoman::headers Vulkan::Vulkan)

foreach(console IN ITEMS switch ps4)
    add_executable(example_${console} draws/${console}.c draws/renderer.c)
    target_link_libraries(example_${console} PRIVATE Dragoman::dragoman Vulkan::Vulkan)
endforeach()

find_path(STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb REQUIRED)
add_executable(example_demo demo/main.cpp demo/renderer.cpp)
target_compile_features(example_demo PRIVATE cxx_std_20)
target_link_libraries(example_demo PRIVATE Vulkan::Vulkan ${CMAKE_DL_LIBS})
target_include_directories(example_demo SYSTEM PRIVATE ${STB_INCLUDE_DIR})
find_path(RENDERDOC_INCLUDE_DIR renderdoc_app.h)
if(RENDERDOC_INCLUDE_DIR)
    target_include_directories(example_demo PRIVATE ${RENDERDOC_INCLUDE_DIR})
    target_compile_definitions(example_demo PRIVATE WITH_RENDERDOC)
endif()
