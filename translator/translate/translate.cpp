#include "translate/translate.hpp"

namespace dragoman {

Translation translate(Bytes, const Host&, const Options&) { fail("no front end takes this shader"); }

std::vector<Listing> disassemble(Bytes) { fail("no front end takes this shader"); }

}  // namespace dragoman
