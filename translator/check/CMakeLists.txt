find_package(SPIRV-Headers REQUIRED)
find_package(SPIRV-Tools REQUIRED)
dragoman_room(check PUBLIC dragoman_base PRIVATE SPIRV-Tools-static SPIRV-Headers::SPIRV-Headers)
