find_package(SPIRV-Headers REQUIRED)
dragoman_room(spirv PUBLIC dragoman_lower SPIRV-Headers::SPIRV-Headers)
