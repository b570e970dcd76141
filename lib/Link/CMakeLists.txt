tony_add_library(Link USES TonyLower)
