kfcheck_test(scenario kfcheck_report)
