# The invariants of docs/architecture.md are bound to their code here.
mode: team
