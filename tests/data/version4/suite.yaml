version: 1
tasks:
  - {task: dyck_language, args: {num_test_instances: 4}}
  - {task: dyck_language_chat, args: {num_test_instances: 4}}
  - {task: dyck_language_errors, args: {num_of_data: 3, language: both}}
  - {task: dyck_trace, args: {num_of_data: 3, length: 10}}
  - {task: dyck_horizon, args: {budget: 80}}
