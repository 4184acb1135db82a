find_package(SPIRV-Headers REQUIRED)
add_library(module_damage STATIC damage.cpp)
target_link_libraries(module_damage PUBLIC dragoman_cache SPIRV-Headers::SPIRV-Headers)
dragoman_warnings(module_damage)

dragoman_test(check linear.cpp)
target_link_libraries(test_check PRIVATE module_damage)

add_executable(hold_checker hold_checker.cpp)
target_link_libraries(hold_checker PRIVATE module_damage ${CMAKE_DL_LIBS})
dragoman_warnings(hold_checker)
