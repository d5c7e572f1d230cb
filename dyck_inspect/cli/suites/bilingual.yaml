# Why a model is worse in one language: the same error items in both, plain and numbered.
version: 1
tasks:
  - task: dyck_language_errors
    args: {num_of_data: 200, language: both}
  - task: dyck_language_errors
    args: {num_of_data: 200, language: both, numbered: true}
