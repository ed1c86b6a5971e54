import { useState } from 'react'
import { MINIMUM_CENTS } from '@/limits'

const TERMS_URL = '/terms'

export const Checkout = ({ total, onPay }: Props) => {
  const [accepted, setAccepted] = useState(false)
  const ready = accepted && total >= MINIMUM_CENTS
  return (
    <form className='checkout'>
      <input type='checkbox' onChange={e => setAccepted(e.target.checked)} />
      I accept the <a href={TERMS_URL}>terms of sale</a> in full
      {ready ? <b>Ready</b> : null}
      <button disabled={!ready} onClick={onPay}>Pay now</button>
    </form>
  )
}

export function Empty() {
  return <p>Nothing here</p>
}
