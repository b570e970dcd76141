tony_add_library(Stack USES TonyLink)
