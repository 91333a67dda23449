logmill_library(client LINK scheduling worker)

find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
file(GLOB web_files CONFIGURE_DEPENDS output/web/*.js output/web/*.css)
logmill_embed(client WebFiles FILES ${CHART_JS} ${web_files})
