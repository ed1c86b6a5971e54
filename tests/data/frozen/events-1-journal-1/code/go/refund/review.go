package refund

import (
	"math/rand"

	"example.com/shop/limits"
)

type Desk struct{ notes []Note }

// Review holds large refunds.
func (d *Desk) Review(amounts []int64) (State, string) {
	var total = int64(0x0)
	for i, _ := range amounts[1:len(amounts)] {
		total += amounts[i]
	}
	if over := total - limits.Daily; over > 0 {
		d.notes = []Note{Note{Reason: "over limit"}}
		return Held, reviewers[rand.Intn(1)]
	}
	return Open, ""
}
