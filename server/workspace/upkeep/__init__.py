"""Looking after a ledger and an installation: what is done seldom, and must lose nothing."""
