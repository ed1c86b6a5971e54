"""Every write to the ledger, as steps on a batch."""
