file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(dragoman_layer MODULE ${sources})
set_property(SOURCE instance.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)  # for the macros of windows.h
set_target_properties(dragoman_layer PROPERTIES UNITY_BUILD ${DRAGOMAN_UNITY} UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(dragoman_layer PRIVATE dragoman_api ${CMAKE_DL_LIBS} $<$<PLATFORM_ID:Android>:log>)
dragoman_warnings(dragoman_layer)
dragoman_exports(dragoman_layer exports.map)
# An application may bring an older C++ library, or an allocator of its own. A shared SPIRV-Tools needs the shared one.
option(DRAGOMAN_STATIC_RUNTIME "Link the C++ library into the layer, where that can be done" ON)
if(DRAGOMAN_STATIC_RUNTIME AND TARGET SPIRV-Tools-static)
    dragoman_link_flag(dragoman_layer -static-libstdc++)
endif()
# The loader unloads a layer with its last instance. Staying keeps the registries, which are never destroyed, reachable.
dragoman_link_flag(dragoman_layer LINKER:-z,nodelete)
set_property(TARGET dragoman_layer PROPERTY OUTPUT_NAME VkLayer_dragoman)

add_library(dragoman_order MODULE order/order.c)
target_compile_definitions(dragoman_order PRIVATE LAYER_FILE="$<TARGET_FILE_NAME:dragoman_layer>")
target_include_directories(dragoman_order SYSTEM PRIVATE ${Vulkan_INCLUDE_DIR})
target_link_libraries(dragoman_order PRIVATE ${CMAKE_DL_LIBS})
dragoman_warnings(dragoman_order)
dragoman_exports(dragoman_order order/exports.map)
set_property(TARGET dragoman_order PROPERTY OUTPUT_NAME VkLayer_dragoman_order)
add_dependencies(dragoman_layer dragoman_order)

# The build tree is laid out as an install is, so the same manifests serve both.
set_property(TARGET dragoman_layer dragoman_order
             PROPERTY LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}>)
function(dragoman_manifest name folder switches)
    get_property(library TARGET dragoman_${name} PROPERTY OUTPUT_NAME)
    file(RELATIVE_PATH library_folder ${CMAKE_INSTALL_FULL_DATADIR}/${folder} ${CMAKE_INSTALL_FULL_LIBDIR})
    set(library_path ${library_folder}/${CMAKE_SHARED_MODULE_PREFIX}${library}${CMAKE_SHARED_MODULE_SUFFIX})
    if(WIN32)  # its loader takes a path without a backslash for a bare name
        string(REPLACE / [[\\]] library_path ${library_path})
    endif()
    math(EXPR library_bits "8 * ${CMAKE_SIZEOF_VOID_P}")
    set(manifest ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_DATADIR}/${folder}/${library}.json)
    configure_file(${PROJECT_SOURCE_DIR}/manifest/${name}.json.in ${manifest} @ONLY)
endfunction()

# A loader refuses an instance extension that is newer than itself, and some applications enable all that are listed.
# So the manifest lists this one where the headers have it, which come with the loader. Its structure is read anyway.
file(STRINGS ${Vulkan_INCLUDE_DIR}/vulkan/vulkan_core.h has_layer_settings REGEX "define VK_EXT_layer_settings ")
if(has_layer_settings)
    set(instance_extensions [[{"name": "VK_EXT_layer_settings", "spec_version": "2"}]])
endif()
set(switches [[
        "enable_environment": {"DRAGOMAN_ENABLE": "1"},
        "disable_environment": {"DRAGOMAN_DISABLE": "1"},
]])
dragoman_manifest(layer vulkan/explicit_layer.d "")
dragoman_manifest(layer vulkan/implicit_layer.d ${switches})
dragoman_manifest(order vulkan/implicit_layer.d "")
# For `dragoman run`: in a folder of its own, the layer can be put ahead of those that share its prefix.
dragoman_manifest(layer dragoman/vulkan/implicit_layer.d ${switches})
