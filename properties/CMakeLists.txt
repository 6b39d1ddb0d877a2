kfcheck_add_folders()
