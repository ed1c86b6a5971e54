TITLE = "café – 5 €"
