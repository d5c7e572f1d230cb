# HELM's classic entry for 3 bracket pairs: three shots.
task:
  task: dyck_inspect/dyck_language
  args: {num_parenthesis_pairs: 3, shots: 3}
