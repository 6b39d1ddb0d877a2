kfcheck_test(model kfcheck_triage)
