#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace logmill {

uint64_t RandomNumber();

// Sixteen hexadecimal digits.
std::string RandomId();

// Ids from peers become file names, so they are checked first. Returns `id`.
const std::string& CheckedId(const std::string& id);

}  // namespace logmill
