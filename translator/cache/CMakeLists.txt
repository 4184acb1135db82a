pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)
dragoman_room(cache PUBLIC dragoman_translate dragoman_state dragoman_check PRIVATE PkgConfig::xxhash)

# A digest of the translator's source stands for its version in the disk cache's keys.
file(GLOB_RECURSE source_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/../*)
set(digest_script ${PROJECT_SOURCE_DIR}/cmake/SourceDigest.cmake)
add_custom_command(OUTPUT source_digest.cpp DEPENDS ${source_files} ${digest_script} VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/translator -DOUTPUT=source_digest.cpp
                           -P ${digest_script})
target_sources(dragoman_cache PRIVATE source_digest.cpp)
