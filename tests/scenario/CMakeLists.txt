kfcheck_test(scenario kfcheck_triage)
