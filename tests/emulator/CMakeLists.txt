file(GLOB sources CONFIGURE_DEPENDS *.cpp)
dragoman_test(emulator ${sources} ../gcn/wave.cpp ../maxwell/assembler.cpp)
