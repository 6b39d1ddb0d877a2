kfcheck_test(model kfcheck_report)
