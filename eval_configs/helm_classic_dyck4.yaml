# HELM's classic entry for 4 bracket pairs: three shots.
task:
  task: dyck_inspect/dyck_language
  args: {num_parenthesis_pairs: 4, shots: 3}
