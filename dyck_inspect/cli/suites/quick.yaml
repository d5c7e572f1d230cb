# A first look at a model, in at most 300 requests.
version: 1
tasks:
  - task: {raw: dyck_language, chat: dyck_language_chat}
    args: {num_test_instances: 100}
  - task: dyck_language_errors
    args: {num_of_data: 40, language: both}
  - task: dyck_trace
    args: {num_of_data: 40}
  - task: dyck_horizon
    args: {budget: 80, max_size: 512}
