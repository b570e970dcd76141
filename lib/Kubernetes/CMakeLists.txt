tony_add_library(Kubernetes USES TonyLower)
# The two operators are lowered as those of lib/Lower/Edit are.
target_include_directories(TonyKubernetes PRIVATE ${PROJECT_SOURCE_DIR}/lib/Lower)
