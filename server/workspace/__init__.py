"""The one service that joins the ledger to the code. Every rule that an adapter needs is here."""
