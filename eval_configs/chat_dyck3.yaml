# HELM's Dyck-3 items for chat and reasoning models.
task:
  task: dyck_inspect/dyck_language_chat
  args: {num_parenthesis_pairs: 3, shots: 3}
