// Turns the body of a compute shader, in the tests' text for DXIL, into a container: from standard input to output.
#include <iostream>
#include <iterator>

#include "../dxil/shaders.hpp"

int main() try {
    const std::string body(std::istreambuf_iterator<char>(std::cin), {});
    std::cout << dragoman::as_text(dragoman::test::Compute{body}.code());
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
