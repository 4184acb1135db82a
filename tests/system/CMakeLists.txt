# Tests of whole programs. They use Debian's own Python, which is the one that has RenderDoc's module.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)
foreach(name IN ITEMS clients capture guides installed fetched packages)
    add_test(NAME ${name} COMMAND ${SYSTEM_PYTHON} -B -m unittest ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES LABELS system ENVIRONMENT DRAGOMAN_BUILD=${PROJECT_BINARY_DIR})
endforeach()
set_property(TEST capture PROPERTY SKIP_REGULAR_EXPRESSION "Ran 0 tests")
