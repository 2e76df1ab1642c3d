# ansible-playbook ansible.yml -e release=/path/to/the/unpacked/linux/tarball
- name: Give every Linux user Codex in DSH at login
  hosts: all
  become: true
  tasks:
    - name: Make the folders
      ansible.builtin.file:
        path: '{{ item }}'
        state: directory
        owner: root
        mode: '0755'
      loop: [/opt/dsh-codex-setup, /etc/dsh-codex-setup]

    - name: Place the executable
      ansible.builtin.copy:
        src: '{{ release }}/dsh-codex-setup'
        dest: /opt/dsh-codex-setup/dsh-codex-setup
        owner: root
        mode: '0755'

    - name: Place the policy, if it is valid
      ansible.builtin.copy:
        content: |
          profiles = ["web"]
          update.mode = "off"
        dest: /etc/dsh-codex-setup/policy.toml
        owner: root
        mode: '0644'
        validate: /opt/dsh-codex-setup/dsh-codex-setup place-policy --dry-run --from %s

    - name: Place the user unit
      ansible.builtin.copy:
        src: '{{ release }}/dsh-codex-setup.service'
        dest: /etc/systemd/user/dsh-codex-setup.service
        owner: root
        mode: '0644'

    - name: Run it at every login
      ansible.builtin.command:
        cmd: systemctl --global enable dsh-codex-setup.service
        creates: /etc/systemd/user/default.target.wants/dsh-codex-setup.service

    - name: Check the result
      ansible.builtin.command: /opt/dsh-codex-setup/dsh-codex-setup status --machine
      changed_when: false
