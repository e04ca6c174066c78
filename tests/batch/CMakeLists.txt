rankmask_add_tests(batch_test rankmask_batch hwy::hwy)
