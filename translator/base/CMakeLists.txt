# fmt changes its shared library's name with each release, which would tie our binaries to one distribution's.
dragoman_room(base PUBLIC fmt::fmt-header-only)
