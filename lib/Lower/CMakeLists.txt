tony_add_library(Lower USES TonyVM TonyDiff)
