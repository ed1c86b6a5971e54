TITLE = "café – 5 €"
