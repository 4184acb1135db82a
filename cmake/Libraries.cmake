# What users link: Dragoman::dragoman (shared), Dragoman::static, and Dragoman::headers for the layer's extension.
add_library(dragoman_headers INTERFACE)
target_sources(dragoman_headers INTERFACE FILE_SET HEADERS BASE_DIRS translator/include
               FILES translator/include/dragoman.h translator/include/dragoman_d3d12.h
                     translator/include/dragoman_emulator.h translator/include/dragoman_vulkan.h)
target_include_directories(dragoman_headers INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

add_library(dragoman_shared SHARED $<TARGET_OBJECTS:dragoman_api>)
target_link_libraries(dragoman_shared PUBLIC dragoman_headers PRIVATE dragoman_cache dragoman_device)
dragoman_exports(dragoman_shared translator/api/exports.map)
set_target_properties(dragoman_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                      LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}>)

get_property(rooms GLOBAL PROPERTY DRAGOMAN_ROOMS)
list(TRANSFORM rooms REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_library(dragoman_static STATIC ${objects})
get_property(static_needs GLOBAL PROPERTY DRAGOMAN_STATIC_NEEDS)
list(APPEND static_needs ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER static_needs EXCLUDE REGEX "^(c|gcc.*|-.*|.*/.*)$")  # a C compiler adds these itself
list(REMOVE_DUPLICATES static_needs)
list(TRANSFORM static_needs REPLACE ".+" "$<INSTALL_INTERFACE:\\0>" OUTPUT_VARIABLE installed_needs)
target_link_libraries(dragoman_static PUBLIC dragoman_headers
                      INTERFACE $<BUILD_INTERFACE:$<LINK_ONLY:dragoman_cache>> ${installed_needs})

set_target_properties(dragoman_shared dragoman_static PROPERTIES OUTPUT_NAME dragoman LINKER_LANGUAGE CXX)
foreach(pair IN ITEMS "shared;dragoman" "static;static" "headers;headers")
    list(GET pair 0 target)
    list(GET pair 1 name)
    add_library(Dragoman::${name} ALIAS dragoman_${target})
    set_property(TARGET dragoman_${target} PROPERTY EXPORT_NAME ${name})
endforeach()
