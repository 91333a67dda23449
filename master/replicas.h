#pragma once

#include <set>

#include "master/events.h"
#include "master/roster.h"

namespace logmill {

using BlockKey = std::pair<std::string, uint32_t>;  // An upload, and a block of it.

// Which workers hold each stored block, and the copies that would bring it to strength. It is never
// saved: workers say what they hold when they register.
class Replicas {
 public:
  struct Copy {
    std::string worker;
    BlockKey block;
  };
  struct Mending {
    std::vector<Copy> to_make;
    std::vector<Copy> to_drop;
  };

  // With 0 copies, no file has the block.
  void Want(const BlockKey& block, uint32_t copies);
  void WantNothing();
  [[nodiscard]] bool IsWanted(const BlockKey& block) const;
  // Forgets the blocks of this upload that no file has, and returns the copies that exist of them.
  std::vector<Copy> TakeUnwanted(const std::string& upload);
  [[nodiscard]] std::set<std::string> UploadsWithUnwanted() const;

  void Note(const std::string& worker, const BlockKey& block, bool held);
  void ForgetWorker(const std::string& worker);

  // Call it when the workers that are alive, or that take blocks, have changed.
  void Review() { reviewed_ = false; }

  [[nodiscard]] Workers HoldersOf(const BlockKey& block) const;
  [[nodiscard]] size_t CountShort(const Roster& roster) const;

  Mending Mend(const Roster& roster, Instant now);

 private:
  struct Block {
    uint32_t wanted = 0;  // 0 for one that no file here has.
    std::set<std::string> holders;
    std::optional<std::string> copying_to;
    Instant not_before{};
    size_t tries = 0;  // Only a master that has made copies may drop one that is now too many.
  };

  std::map<BlockKey, Block> blocks_;
  bool reviewed_ = false;
};

}  // namespace logmill
