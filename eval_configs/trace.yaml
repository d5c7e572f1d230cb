# Fresh traces, each asked in English and in Chinese, with room to reason.
task:
  task: dyck_inspect/dyck_trace
  args: {num_of_data: 200, language: both, cot: true}
