// A template's plain lines, a field at a time, with vector code. The lines are padded.
#pragma once

#include <span>

#include "engine/format/batch.h"
#include "engine/format/line_template.h"

namespace logmill {

// Reads the steps in every line whose cursor is not null, each into its one of `values` unless that
// is null. The later values of a line that ends are absent. A line that needs a closer look is
// added to `doubtful`.
void ReadSteps(std::span<const Step> steps, std::span<const Text> lines, const char** cursors,
               Text* const* values, Rows& doubtful);

}  // namespace logmill
