# The length at which half the prefixes are closed rightly.
task:
  task: dyck_inspect/dyck_horizon
  args: {kind: completion, axis: length, budget: 200, token_budget: 3000000}
