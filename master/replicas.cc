#include "master/replicas.h"

#include <algorithm>

namespace logmill {
namespace {

constexpr int kCopiesPerWorker = 4;  // At a time, so that jobs still get the disks and the network.
constexpr Instant kBetweenTries = std::chrono::seconds(2);

}  // namespace

void Replicas::Want(const BlockKey& block, uint32_t copies) {
  blocks_[block].wanted = copies;
  Review();
}

void Replicas::WantNothing() {
  for (auto& [key, block] : blocks_) block.wanted = 0;
}

bool Replicas::IsWanted(const BlockKey& block) const {
  return blocks_.contains(block) && blocks_.at(block).wanted > 0;
}

std::vector<Replicas::Copy> Replicas::TakeUnwanted(const std::string& upload) {
  std::vector<Copy> copies;
  for (auto next = blocks_.lower_bound({upload, 0});
       next != blocks_.end() && next->first.first == upload;) {
    const auto entry = next++;
    if (entry->second.wanted > 0) continue;
    for (const std::string& holder : entry->second.holders)
      copies.push_back({holder, entry->first});
    blocks_.erase(entry);
  }
  return copies;
}

std::set<std::string> Replicas::UploadsWithUnwanted() const {
  std::set<std::string> uploads;
  for (const auto& [key, block] : blocks_) {
    if (block.wanted == 0) uploads.insert(key.first);
  }
  return uploads;
}

void Replicas::Note(const std::string& worker, const BlockKey& block, bool held) {
  Block& entry = blocks_[block];
  if (held) {
    entry.holders.insert(worker);
  } else {
    entry.holders.erase(worker);
  }
  if (entry.copying_to == worker) entry.copying_to.reset();
  if (entry.wanted == 0 && entry.holders.empty()) blocks_.erase(block);
  Review();
}

void Replicas::ForgetWorker(const std::string& worker) {
  for (auto next = blocks_.begin(); next != blocks_.end();)
    Note(worker, BlockKey((next++)->first), false);
}

Workers Replicas::HoldersOf(const BlockKey& block) const {
  const auto found = blocks_.find(block);
  return found == blocks_.end()
             ? Workers()
             : Workers(found->second.holders.begin(), found->second.holders.end());
}

size_t Replicas::CountShort(const Roster& roster) const {
  const auto is_alive = [&](const std::string& name) { return roster.IsAlive(name); };
  return static_cast<size_t>(std::ranges::count_if(blocks_, [&](const auto& entry) {
    return std::ranges::count_if(entry.second.holders, is_alive) < entry.second.wanted;
  }));
}

Replicas::Mending Replicas::Mend(const Roster& roster, Instant now) {
  Mending mending;
  if (std::exchange(reviewed_, true)) return mending;
  std::map<std::string, int> busy;
  for (auto& [key, block] : blocks_) {
    if (block.copying_to && !roster.IsAlive(*block.copying_to)) block.copying_to.reset();
    if (block.copying_to) ++busy[*block.copying_to];
  }
  const Workers takers = roster.BlockTakers();

  for (auto& [key, block] : blocks_) {
    if (block.wanted == 0) continue;
    Workers live;
    std::ranges::copy_if(block.holders, std::back_inserter(live),
                         [&](const std::string& name) { return roster.IsAlive(name); });
    if (block.tries > 0 && !block.copying_to && live.size() > block.wanted) {
      block.holders.erase(live.back());
      mending.to_drop.push_back({live.back(), key});
      Review();
    }
    if (live.empty() || live.size() >= block.wanted || block.copying_to) continue;
    const std::string* target = nullptr;
    for (size_t i = 0; i < takers.size(); ++i) {
      // Each try starts at another worker, since the last may have a bad disk.
      const std::string& name = takers[(i + block.tries + key.second) % takers.size()];
      if (!block.holders.contains(name) && (target == nullptr || busy[name] < busy[*target]))
        target = &name;
    }
    if (target == nullptr) continue;
    if (now < block.not_before || busy[*target] >= kCopiesPerWorker) {
      Review();
      continue;
    }
    ++busy[*target];
    block.copying_to = *target;
    block.not_before = now + kBetweenTries;
    ++block.tries;
    mending.to_make.push_back({*target, key});
  }
  return mending;
}

}  // namespace logmill
