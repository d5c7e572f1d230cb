# HELM's classic entries: 2, 3 and 4 bracket types, with three shots.
version: 1
tasks:
  - task: {raw: dyck_language, chat: dyck_language_chat}
    args: {num_parenthesis_pairs: 2}
  - task: {raw: dyck_language, chat: dyck_language_chat}
    args: {num_parenthesis_pairs: 3}
  - task: {raw: dyck_language, chat: dyck_language_chat}
    args: {num_parenthesis_pairs: 4}
