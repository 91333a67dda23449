// A template's plain lines, a field at a time, with vector code. The lines are padded.
#pragma once

#include <span>

#include "engine/format/batch.h"
#include "engine/format/line_template.h"

namespace logmill {

// Reads as many steps of each row as there are `values`, each into its one unless that is null. The
// later values of a line that ends are absent. A row that needs a closer look is added to
// `doubtful`.
void ReadSteps(const LineTemplate& layout, const Batch& batch, std::span<Text* const> values,
               Rows& doubtful);

}  // namespace logmill
