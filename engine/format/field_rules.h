// How each producer's fields become the standard ones: host, time, url, status and so on.
#pragma once

#include <array>
#include <span>

#include "engine/format/batch.h"

namespace logmill {

inline constexpr size_t kMaxRuleSources = 3;
using RuleSources = std::array<Column, kMaxRuleSources>;

// Where a source is absent, so is the result.
using Derivation = void (*)(const RuleSources& sources, const Rows& rows, Text* out, Arena& arena);

struct FieldRule {
  Text field;
  // The producer's names. One that starts with '=' is a standard field, however that came about.
  std::array<Text, kMaxRuleSources> sources;
  Derivation derive = nullptr;  // Null takes the first source as it is.
};

// For each line, the first rule whose sources the line has gives the field.
std::span<const FieldRule> FieldRules();

inline constexpr std::array<Text, 15> kStandardFields = {
    "host",   "user",  "time",    "method", "url",   "path",          "query",   "protocol",
    "status", "bytes", "referer", "agent",  "vhost", "forwarded_for", "duration"};

}  // namespace logmill
