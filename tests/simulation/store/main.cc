// logmill-simulate-store COUNT [FIRST_SEED]: replays seeded failures against the store's catalog.
#include <spdlog/spdlog.h>

#include <iostream>

#include "tests/simulation/store/store_world.h"

int main(int argc, char** argv) {
  if (argc < 2) {
    std::cerr << "usage: logmill-simulate-store COUNT [FIRST_SEED]\n";
    return 2;
  }
  spdlog::set_level(spdlog::level::off);
  const uint64_t count = std::strtoull(argv[1], nullptr, 10);
  const uint64_t first_seed = argc > 2 ? std::strtoull(argv[2], nullptr, 10) : 0;
  size_t acknowledged = 0;
  for (uint64_t seed = first_seed; seed < first_seed + count; ++seed) {
    try {
      logmill::StoreWorld world(seed);
      world.Play();
      acknowledged += world.acknowledged();
    } catch (const std::exception& error) {
      std::cout << "seed " << seed << ": " << error.what() << "\n";
      return 1;
    }
  }
  std::cout << count << " histories are right; " << acknowledged
            << " puts and removals were acknowledged in them\n";
  return 0;
}
