rankmask_add_tests(solvers_test rankmask_solvers hwy::hwy)
