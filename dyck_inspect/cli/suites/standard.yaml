# Each kind of item, and the horizon on both axes.
version: 2
tasks:
  - task: {raw: dyck_language, chat: dyck_language_chat}
  - task: dyck_language_errors
    args: {n_types: 4, total_length: 20, num_of_data: 200, language: both}
  - task: dyck_trace
    args: {num_of_data: 200}
  - task: dyck_horizon
    args: {axis: length}
  - task: dyck_horizon
    args: {axis: depth}
