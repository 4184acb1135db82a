#include "support/built.hpp"

#include "check/validate.hpp"
#include "passes/passes.hpp"
#include "spirv/emitter.hpp"
#include "support/samples.hpp"

namespace dragoman::test {

using namespace ir;

Translation translate_built(Stage stage, const Host& host, const std::function<void(Builder&)>& body) {
    Program program;
    program.stage = stage;
    program.modes.workgroup_size = {64, 1, 1};
    program.add_block();
    {
        Builder b(program);
        b.enter(0);
        body(b);
        b.finish();
    }
    passes::run(program, host, {}, [&](std::string_view) { verify(program); });
    spirv::Module module(host);
    const Reflection reflection = spirv::Emitter(module, program).run();
    Translation translation{module.finish(), {reflection}};
    validate(translation.spirv);
    return translation;
}

size_t occurrences(const Translation& translation, std::string_view text) {
    return count(disassemble_spirv(translation.spirv), text);
}

}  // namespace dragoman::test
