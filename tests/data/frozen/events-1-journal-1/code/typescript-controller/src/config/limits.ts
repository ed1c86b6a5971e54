export const LIMITS = { batch: 20, page: 50 } as const

export enum State {
  Draft,
  Paid,
  Shipped,
}
