menu:
  title: café – 5 €
  size: 3
