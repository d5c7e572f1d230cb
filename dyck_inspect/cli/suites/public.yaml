# The frozen sets, which are downloaded on first use.
version: 1
tasks:
  - task: dyck_bigbench
  - task: dyck_bbh
  - task: dyck_bbeh
