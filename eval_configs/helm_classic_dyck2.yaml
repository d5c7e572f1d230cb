# HELM's classic entry for 2 bracket pairs: three shots.
task:
  task: dyck_inspect/dyck_language
  args: {num_parenthesis_pairs: 2, shots: 3}
