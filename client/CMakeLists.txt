logmill_library(client LINK scheduling worker)
logmill_program(logmill client)
