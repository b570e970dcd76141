tony_add_library(Build USES TonyLink TonyKubernetes)
