- insert:
    - id: dsh-codex
      name: dsh-codex-setup
