tony_add_library(Diff USES TonyIR PRIVATE TonyEmit TonyParse)
