defaults: &defaults
  timeout: 30
  pool: 5
hosts: &hosts [a, b]
production:
  <<: *defaults
  pool: 20
  hosts: *hosts
  region: "no"
  tls: { mode: verify, port: 5432 }
  banner: |
    Be careful.
---
other: 1
