tony_add_library(Driver USES TonyBuild TonyStack TonyHost)
