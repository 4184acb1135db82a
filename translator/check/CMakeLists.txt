find_package(SPIRV-Headers REQUIRED)
find_package(SPIRV-Tools REQUIRED GLOBAL)
# A package has the library with the C++ interface under one of two names, by whether it is static or shared.
dragoman_room(check PUBLIC dragoman_base PRIVATE SPIRV-Headers::SPIRV-Headers
                                                 $<IF:$<TARGET_EXISTS:SPIRV-Tools-static>,SPIRV-Tools-static,SPIRV-Tools>)
set_property(GLOBAL APPEND PROPERTY DRAGOMAN_STATIC_NEEDS SPIRV-Tools)
