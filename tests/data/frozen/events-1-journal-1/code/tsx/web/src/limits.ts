export const MINIMUM_CENTS = 500
export const MAX_ITEMS = 99
