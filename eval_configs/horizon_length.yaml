# The length at which half the prefixes are closed rightly.
task:
  task: dyck_inspect/dyck_horizon
  args: {kind: completion, axis: length, max_size: 4096, budget: 200}
