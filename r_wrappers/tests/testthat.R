library(testthat)
library(nickbio)

test_check("nickbio")
