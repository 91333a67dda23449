logmill_library(client LINK scheduling running network)
logmill_program(logmill client)
