logmill_library(client LINK scheduling worker)

# The pages' scripts, each bundled with the libraries that web/pages/package-lock.json pins.
find_program(NPM npm REQUIRED)
set(pages ${CMAKE_CURRENT_SOURCE_DIR}/web/pages)
set(out ${CMAKE_CURRENT_BINARY_DIR}/pages)
set(installed ${out}/node_modules/.package-lock.json)
file(MAKE_DIRECTORY ${out})
add_custom_command(OUTPUT ${installed} DEPENDS ${pages}/package-lock.json WORKING_DIRECTORY ${out}
  COMMAND ${CMAKE_COMMAND} -E copy ${pages}/package.json ${pages}/package-lock.json .
  COMMAND ${NPM} ci --omit=dev --ignore-scripts --no-audit --no-fund --loglevel=error)
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS ${pages}/*.ts ${pages}/*.tsx)
add_custom_command(OUTPUT ${out}/report.js ${out}/ui.js DEPENDS ${installed} ${scripts}
  COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${out}/node_modules ${out}/node_modules/.bin/esbuild
          ${pages}/report.tsx ${pages}/ui.tsx --bundle --minify --target=es2020 --outdir=${out}
          --log-level=warning)
add_custom_target(pages DEPENDS ${out}/report.js ${out}/ui.js)
add_dependencies(client pages)
logmill_embed(client WebFiles FILES ${out}/report.js ${out}/ui.js ${pages}/style.css)
