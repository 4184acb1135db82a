// Maxwell programs for tests, from text.
#pragma once

#include <initializer_list>

#include "support/job.hpp"

namespace dragoman::maxwell {

using test::bits;
using test::Blob;
using Words = std::vector<uint32_t>;

// Instructions as the disassembler prints them, each ended by `;`. `name:` is a label, and `$name` its offset.
// It knows nothing of the instructions but what the disassembler prints.
Blob assemble(std::string_view text);

// A program header with these bits set besides its type.
Blob with_header(Stage stage, std::initializer_list<std::pair<uint32_t, uint32_t>> fields, std::string_view text);

// `keys` is more of the state's JSON, such as `"block": [1, 1, 1]`.
Blob shader(Stage stage, std::string_view keys, const Blob& code);

// A compute shader around `body`, for 8 threads a block. Each thread finds its 8 words of the buffer at set 0, binding
// 0 in R0 to R7, and they are stored back at the end. R20 holds its number, and R22 and R23 their address. `resources`
// and `keys` add to the state, each after a comma.
Blob kernel(std::string_view body, std::string_view resources = "", std::string_view keys = "");

// Runs it for as many threads as there are rows, which are padded with zeros.
std::vector<Words> run(test::Job& job, const Blob& code, const std::vector<Words>& rows);
std::vector<Words> run(std::string_view body, const std::vector<Words>& rows);

// The envelope's entry for constants in a bank.
std::string constants(uint32_t bank, uint32_t offset, const Words& words);

}  // namespace dragoman::maxwell
