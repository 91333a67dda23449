logmill_library(store LINK common messages lib::sqlite)
