#pragma once

#include <optional>
#include <string>
#include <vector>

namespace logmill {

struct Heading {
  std::string name;
  bool numeric;
};

// Aligned for people to read. Text is made printable, and cut if that lets the rows fit `width`.
// If there is room, each row ends in a bar for its number in the column `barred`.
std::string Table(const std::vector<Heading>& headings, std::vector<std::vector<std::string>> rows,
                  std::optional<size_t> width, std::optional<size_t> barred = std::nullopt);

}  // namespace logmill
