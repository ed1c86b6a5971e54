const FREE_FROM_EUROS = 50

/** Shipping is free for large orders. */
export function shippingCost(orderEuros: number): number {
  return orderEuros >= FREE_FROM_EUROS ? 0 : 4.9
}
