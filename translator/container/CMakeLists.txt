find_package(PkgConfig REQUIRED)
pkg_check_modules(compression REQUIRED IMPORTED_TARGET GLOBAL liblz4 libzstd zlib)
dragoman_room(container PUBLIC dragoman_base PRIVATE PkgConfig::compression)
