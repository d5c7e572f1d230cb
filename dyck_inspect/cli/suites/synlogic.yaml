# SynLogic's four presets.
version: 1
tasks:
  - task: dyck_language_errors
    args: {n_types: 3, total_length: 10, num_of_data: 1000}
  - task: dyck_language_errors
    args: {n_types: 3, total_length: 15, num_of_data: 1000}
  - task: dyck_language_errors
    args: {n_types: 4, total_length: 20, num_of_data: 1000}
  - task: dyck_language_errors
    args: {n_types: 4, total_length: 30, num_of_data: 1000}
