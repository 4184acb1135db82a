find_package(SPIRV-Tools REQUIRED)
dragoman_room(validate PUBLIC dragoman_base PRIVATE SPIRV-Tools-static)
