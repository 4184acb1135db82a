file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(dragoman_layer MODULE ${sources})
# An application may bring an older C++ library, or an allocator of its own.
option(DRAGOMAN_STATIC_RUNTIME "Link the C++ library, fmt and Abseil into the layer" ON)
if(DRAGOMAN_STATIC_RUNTIME)
    set_property(SOURCE own_fmt.cpp PROPERTY COMPILE_DEFINITIONS DRAGOMAN_STATIC_RUNTIME)
    target_link_options(dragoman_layer PRIVATE -static-libstdc++ LINKER:--as-needed)
    target_link_libraries(dragoman_layer PRIVATE dragoman_static :libabsl_strings.a :libabsl_strings_internal.a
                                                 :libabsl_raw_logging_internal.a :libabsl_throw_delegate.a)
endif()
target_link_libraries(dragoman_layer PRIVATE dragoman_api Vulkan::Headers ${CMAKE_DL_LIBS})
dragoman_warnings(dragoman_layer)
dragoman_exports(dragoman_layer exports.map)
# The loader unloads a layer with its last instance. Staying keeps the registries, which are never destroyed, reachable.
target_link_options(dragoman_layer PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>)
set_target_properties(dragoman_layer PROPERTIES OUTPUT_NAME VkLayer_dragoman
                      LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}>)

# The build tree is laid out as an install is, so the same manifests serve both.
function(dragoman_manifest folder switches)
    file(RELATIVE_PATH library_folder ${CMAKE_INSTALL_FULL_DATADIR}/${folder} ${CMAKE_INSTALL_FULL_LIBDIR})
    set(library_path ${library_folder}/${CMAKE_SHARED_MODULE_PREFIX}VkLayer_dragoman${CMAKE_SHARED_MODULE_SUFFIX})
    if(WIN32)  # its loader takes a path without a backslash for a bare name
        string(REPLACE / [[\\]] library_path ${library_path})
    endif()
    set(manifest ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_DATADIR}/${folder}/VkLayer_dragoman.json)
    configure_file(${PROJECT_SOURCE_DIR}/manifest/layer.json.in ${manifest} @ONLY)
endfunction()

set(switches [[
        "enable_environment": {"DRAGOMAN_ENABLE": "1"},
        "disable_environment": {"DRAGOMAN_DISABLE": "1"},
]])
dragoman_manifest(vulkan/explicit_layer.d "")
dragoman_manifest(vulkan/implicit_layer.d ${switches})
# For `dragoman run`: in a folder of its own, the layer can be put ahead of those that share its prefix.
dragoman_manifest(dragoman/vulkan/implicit_layer.d ${switches})
