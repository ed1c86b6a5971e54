"""Where each region is in a view, the status that follows from it, and the findings and evidence."""
