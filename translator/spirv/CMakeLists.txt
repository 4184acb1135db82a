find_package(SPIRV-Headers REQUIRED)
dragoman_room(spirv PUBLIC dragoman_ir SPIRV-Headers::SPIRV-Headers)
