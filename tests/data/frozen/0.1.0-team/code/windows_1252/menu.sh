echo "café – 5 €"
exit 0
