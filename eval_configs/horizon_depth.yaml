# The depth at which half the prefixes are closed rightly. An item has about four symbols a level.
task:
  task: dyck_inspect/dyck_horizon
  args: {kind: completion, axis: depth, max_size: 1024, budget: 200}
