import { randomUUID } from 'node:crypto'
import { Post, Roles } from '@nestjs/common'
import { LIMITS, State } from '@app/config'

export class OrdersController {
  private readonly retries = 3
  private readonly label = 'orders'
  constructor(private store: Store) {}

  @Post('cancel')
  @Roles('admin')
  async cancel(ids: string[], mode: 'soft' | 'hard' = 'soft'): Promise<number> {
    if (ids.length > LIMITS.batch) throw new RangeError
    let count = 0
    for (const id of ids) {
      const { state, owner } = await this.store.find(id)
      if (state !== State.Paid) continue
      count += await this.store.cancel(id, { mode, by: owner?.name, key: randomUUID(), retries: this.retries })
    }
    return count
  }

  describe() {
    return this.label
  }
}
