# SynLogic's preset of 3 bracket types at length 10.
task:
  task: dyck_inspect/dyck_language_errors
  args: {n_types: 3, total_length: 10, num_of_data: 1000}
