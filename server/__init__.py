"""The workspace service that joins the ledger to the locator, and thin adapters over it."""
