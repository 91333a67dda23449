#include "worker/kept_output.h"

namespace logmill {

KeptOutput::KeptOutput(Partitions groups) {
  if (MemoryIsAmple() && std::ranges::none_of(groups, &Partition::has_spilled)) {
    in_memory_ = std::move(groups);
    return;
  }
  groups.Spill();
  ByteBuffer entries;
  for (size_t partition = 0; partition < kPartitions; ++partition) {
    for (const Page& page : groups[partition].pages()) {
      const auto file = std::ranges::find(files_, page.file()) - files_.begin();
      if (file == std::ssize(files_)) files_.push_back(page.file());
      const Entry entry{static_cast<uint16_t>(partition), static_cast<uint16_t>(file),
                        static_cast<uint32_t>(page.size()), page.offset()};
      entries.Append({reinterpret_cast<const char*>(&entry), sizeof entry});
    }
  }
  if (entries.size() > 0) entries_.emplace(std::move(entries)).Spill();
}

void KeptOutput::ForEachPage(uint32_t first, uint32_t end,
                             const std::function<void(uint32_t, Text)>& visit) const {
  ByteBuffer page;
  for (uint32_t partition = first; in_memory_ && partition < std::min<size_t>(end, kPartitions);
       ++partition) {
    for (const Page& kept : (*in_memory_)[partition].pages()) visit(partition, kept.Read(page));
  }
  ByteBuffer list;
  for (Text rest = entries_ ? entries_->Read(list) : Text(); !rest.empty();
       rest.remove_prefix(sizeof(Entry))) {
    const auto entry = Load<Entry>(rest.data());
    if (entry.partition < first || entry.partition >= end) continue;
    page.Clear();
    page.Grow(files_[entry.file]->ReadAt(page.Reserve(entry.size), entry.size, entry.offset));
    if (page.size() != entry.size) FailOnCorruptData();
    visit(entry.partition, page.text());
  }
}

}  // namespace logmill
