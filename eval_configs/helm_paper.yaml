# The setting of HELM's paper: Dyck-3, two shots.
task:
  task: dyck_inspect/dyck_language
  args: {num_parenthesis_pairs: 3, shots: 2}
