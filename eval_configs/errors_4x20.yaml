# SynLogic's preset of 4 bracket types at length 20.
task:
  task: dyck_inspect/dyck_language_errors
  args: {n_types: 4, total_length: 20, num_of_data: 1000}
