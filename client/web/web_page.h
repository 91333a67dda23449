#pragma once

#include <string>

#include "common/bytes.h"

// What the report and `logmill ui` share. Their scripts and their style are in pages/.
namespace logmill {

// One HTML file with its style, its script and `json` inside. `page` is "report" or "ui".
std::string WebPage(Text page, Text json);

bool IsWebPage(Text head);

// The same JSON, in which no text can end the element that holds it.
std::string InScript(Text json);

}  // namespace logmill
