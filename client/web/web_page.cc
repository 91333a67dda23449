#include "client/web/web_page.h"

#include <fmt/core.h>

#include "common/embedded_files.h"
#include "common/ids.h"
#include "common/text.h"

namespace logmill {

std::span<const EmbeddedFile> WebFiles();

namespace {

constexpr Text kOpening = "<!doctype html>\n<meta name=\"generator\" content=\"logmill\">\n";

// Only the scripts with the nonce run, and nothing is fetched from elsewhere.
constexpr const char* kPage = R"({opening}<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-{nonce}'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>logmill</title>
<style>{style}</style>
<body>
<noscript>This page needs JavaScript.</noscript>
<script type="application/json" id="data">{json}</script>
<script nonce="{nonce}">{script}</script>
</body>
</html>
)";

Text WebFile(Text name) { return FindFile(WebFiles(), name).value(); }

}  // namespace

std::string WebPage(Text page, Text json) {
  return fmt::format(kPage, fmt::arg("opening", kOpening), fmt::arg("nonce", RandomId()),
                     fmt::arg("style", WebFile("style.css")), fmt::arg("json", InScript(json)),
                     fmt::arg("script", WebFile(fmt::format("{}.js", page))));
}

bool IsWebPage(Text head) { return head.starts_with(kOpening); }

std::string InScript(Text json) { return ReplaceAll(json, "<", "\\u003c"); }

}  // namespace logmill
