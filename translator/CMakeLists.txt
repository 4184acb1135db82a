find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)

# Each folder is a room, and names the rooms that it may see.
file(GLOB rooms CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(room IN LISTS rooms)
    cmake_path(GET room PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
