// Bad and unportable input gets an error that names its cause. No driver is needed.
#include "check/validate.hpp"
#include "shaders.hpp"
#include "translate/translate.hpp"

namespace dragoman::test {
namespace {

using testing::HasSubstr;

std::string error_of(Bytes code) {
    try {
        translate(code, {}, {.verify = true});
    } catch (const Error& error) {
        return error.what();
    }
    return "";
}

Blob with_resources(const std::string& body, const std::string& uavs) {
    return Compute{.body = body, .all_resources = resources(srv(0), uav(0) + uavs)}.code();
}

TEST(DxilRefusals, NameTheirCause) {
    const Blob plain = Compute{"put 0 %a"}.code();
    const std::vector<std::pair<Blob, const char*>> cases{
        {container("SHEX", Blob(16)), "Direct3D 11 bytecode"},
        {container("RTS0", Blob(16)), "no DXIL part"},
        {assemble(ShaderKind::compute, 10, ""), "shader model 6.10"},
        {shader(ShaderKind::library, R"(function @n void ( ); ret; meta dx.entryPoints { @n "n" null null { 8 15 } })"),
         "work graphs"},
        {Compute{"WriteSamplerFeedbackLevel %out %in %in 0.0 0.0 0.0 0.0 0.0"}.code(), "sampler feedback"},
        {with_resources("%magic Handle CreateHandle i8:1 1 0 i1:0",
                        R"({ 1 null "" 0x7fff0ade 0 1 11 i1:0 i1:0 i1:0 null })"),
         "AMD's vendor intrinsics"},
        {Compute{"", "type struct.NvShaderExtnStruct"}.code(), "NVIDIA's vendor intrinsics"},
        {Compute{"%r i32 call @dx.op.new 259 0"}.code(), "no operation of shader models 6.0 to 6.9"},
        {Compute{"%r i1 HitObject_IsHit %a"}.code(), "hit objects have no portable form"},
        {Compute{"Discard i1:1"}.code(), "offset 0x9 (Discard 1): Discard is not allowed in a compute shader"},
        {Compute{"%r i32 UMax %a"}.code(), "UMax takes 2 operands"},
        {Compute{"%r i32 UMax %a i64:1"}.code(), "wrong type"},
        {Compute{"%c1 i1 trunc %a; br %c1 one end; one:; %x i32 add %a 1; br end; end:; put 0 %x"}.code(),
         "not computed on every path"},
        {Compute{"switch %a end 1 end 1 end; end:"}.code(), "same case twice"},
        {Compute{"call @again", "function @again void ( ); call @again; ret"}.code(), "calls recurse"},
        {Compute{"call @elsewhere"}.code(), "elsewhere is not in this module"},
        {Compute{"%p *[0 [9 i32]] alloca; %q *[9999999 [9999 i32]] alloca"}.code(), "larger than the limit"},
        {Compute{"RawBufferStore %in 0 i32:undef %a %a %a %a i8:1 4"}.code(), "only a UAV can be written"},
        {with_resources("%far Handle CreateHandle i8:1 256 256 i1:0; %n i32 BufferUpdateCounter %out i8:1;"
                        "RawBufferStore %far 0 i32:undef %n %n %n %n i8:1 4",
                        uav(256)),
         "meet at set 0, binding 512"},
        {with_resources("%t Handle CreateHandle i8:1 1 1 i1:0; %n i32 AtomicBinOp %t 0 0 i32:undef i32:undef 1",
                        uav(1, 15)),
         "a tbuffer cannot be a UAV"},
        {envelope(R"({"stage": "vertex"})", plain), "the code is a compute shader"},
        {envelope(R"({"registers": {}})", plain), "unknown key \"registers\""},
        {envelope(R"({"resources": [{"class": "u", "register": 0, "push": 0}]})", plain), "only a constant buffer"},
        {envelope(R"({"resources": [{"class": "u", "register": 0, "table": 2}]})", plain), "multiple of 4"},
    };
    for (const auto& [code, cause] : cases) EXPECT_THAT(error_of(code), HasSubstr(cause));
}

TEST(DxilHints, ReachTheModule) {
    EXPECT_THAT(disassemble_spirv(translate(fixture("dxil/private-tables.cs.dxil"), {}).spirv),
                HasSubstr("DontUnroll"));
}

TEST(DxilListing, NamesOperationsAndOperands) {
    const std::vector<Listing> listings =
        disassemble(Compute{"%f f32 bitcast %a; %r f32 fmul %f 1.5 precise; %s f32 Sqrt %r"}.code());
    ASSERT_EQ(listings.size(), 1U);
    EXPECT_THAT(listings[0].lines[10].text, testing::MatchesRegex("%[0-9]+ = fmul precise float %[0-9]+, 1.5"));
    EXPECT_THAT(listings[0].lines[11].text, testing::MatchesRegex("%[0-9]+ = Sqrt float %[0-9]+"));
}

}  // namespace
}  // namespace dragoman::test
