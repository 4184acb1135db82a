#include "passes/passes.hpp"
