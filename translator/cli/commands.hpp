// The subcommands of `dragoman`. Failure is an Error.
#pragma once

#include <string>
#include <vector>

namespace dragoman::cli {

struct Arguments {
    std::vector<std::string> inputs;  // one, but for `translate`; "-" is standard input
    std::string output;               // "-" is standard output
    std::string state;                // a file
    std::string isa;
    std::string stage;
    std::string entry;
    std::string root_signature;  // a file
    std::string pass;
    std::vector<std::string> application;
    unsigned jobs = 0;
    bool debug_info = false;
    bool no_validate = false;
    bool verify = false;
    bool json = false;
    bool renderdoc = false;
    bool validate = false;
};

void translate(const Arguments& arguments);
void disassemble(const Arguments& arguments);
void ir(const Arguments& arguments);
void wrap(const Arguments& arguments);
void info(const Arguments& arguments);
void explain(const Arguments& arguments);
void warm(const Arguments& arguments);
void run(const Arguments& arguments);
void doctor(const Arguments& arguments);

}  // namespace dragoman::cli
