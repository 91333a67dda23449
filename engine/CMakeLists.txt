logmill_library(engine LINK common messages lib::engine)
