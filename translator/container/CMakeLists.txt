dragoman_room(container PUBLIC dragoman_base)

# Only CUDA's and HIP's archives are compressed, so an emulator need not have these libraries.
option(DRAGOMAN_COMPRESSION "Open compressed fat binaries and offload bundles, if LZ4, Zstandard and zlib are found" ON)
if(DRAGOMAN_COMPRESSION)
    pkg_check_modules(compression QUIET IMPORTED_TARGET GLOBAL liblz4 libzstd zlib)
    if(compression_FOUND)  # pkg-config may speak of a system that the compiler does not see
        include(CheckIncludeFiles)
        set(CMAKE_REQUIRED_LIBRARIES PkgConfig::compression)
        check_include_files("lz4.h;zstd.h;zlib.h" DRAGOMAN_HAS_COMPRESSION)
    endif()
    if(DRAGOMAN_HAS_COMPRESSION)
        target_link_libraries(dragoman_container PRIVATE PkgConfig::compression)
        target_compile_definitions(dragoman_container PRIVATE DRAGOMAN_COMPRESSION)
        set_property(GLOBAL APPEND PROPERTY DRAGOMAN_STATIC_NEEDS lz4 zstd z)
    else()
        message(WARNING "Without LZ4, Zstandard and zlib, compressed fat binaries and offload bundles will be refused")
    endif()
endif()
