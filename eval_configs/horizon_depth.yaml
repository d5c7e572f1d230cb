# The depth at which half the prefixes are closed rightly. An item has about four symbols a level.
task:
  task: dyck_inspect/dyck_horizon
  args: {kind: completion, axis: depth, budget: 200, token_budget: 3000000}
