function title() {
  return "café – 5 €";
}
