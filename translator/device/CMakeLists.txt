# This room takes Vulkan's headers and registry, and never its library.
find_path(Vulkan_INCLUDE_DIR vulkan/vulkan_core.h HINTS $ENV{VULKAN_SDK}/include REQUIRED)
find_file(VULKAN_REGISTRY vk.xml HINTS ${Vulkan_INCLUDE_DIR}/../share/vulkan/registry NO_CMAKE_FIND_ROOT_PATH REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(reader ${CMAKE_CURRENT_SOURCE_DIR}/read_registry.py ${VULKAN_REGISTRY} ${Vulkan_INCLUDE_DIR}/vulkan/vulkan_core.h)
add_custom_command(OUTPUT registry.inc COMMAND Python3::Interpreter ${reader} registry.inc DEPENDS ${reader} VERBATIM)

dragoman_room(device PUBLIC dragoman_base)
target_sources(dragoman_device PRIVATE registry.inc)
target_include_directories(dragoman_device PRIVATE ${CMAKE_CURRENT_BINARY_DIR} PUBLIC ${PROJECT_SOURCE_DIR}/translator/include)
target_include_directories(dragoman_device SYSTEM PUBLIC ${Vulkan_INCLUDE_DIR})
